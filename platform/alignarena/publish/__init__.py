"""Pages, figures and exports. Whatever a user or a plugin named stays text in all of them."""
