"""Fine-tuning, mining and calibration."""
