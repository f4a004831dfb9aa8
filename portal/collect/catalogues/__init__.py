"""The YAML of ccf-deadlines and ai-deadlines: series of meetings, with their earlier editions."""
