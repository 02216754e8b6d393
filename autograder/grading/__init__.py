"""Grade a class: on the local cores or on a cluster, doing only what has changed."""
