"""The local web app in which staff look at results and mark by hand."""
