"""The stages of a scan, the pipeline and its executors."""
