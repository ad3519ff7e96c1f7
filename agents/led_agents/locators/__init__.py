"""Locators: who hears the dialog and names a node."""
