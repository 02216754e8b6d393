"""Reference implementations for a course on deep learning for NLP, one topic a module."""
