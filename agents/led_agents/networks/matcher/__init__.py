"""The matcher, which compares the words of a dialog with the words of a house's captions."""
