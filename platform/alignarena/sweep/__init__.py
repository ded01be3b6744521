"""Running many trials: the plan, the jobs, the workers that do them, and their scoring."""
