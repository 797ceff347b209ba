"""What users type and keep: settings, files and run folders."""
