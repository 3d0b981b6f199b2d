"""The results folder: saves a run's work as it goes, stores its tables, and reads them back."""
