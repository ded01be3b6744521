"""Help for a plugin's author: a package to start from, and the conformance checks."""
