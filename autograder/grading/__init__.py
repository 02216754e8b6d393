"""Turn programs into verdicts."""
