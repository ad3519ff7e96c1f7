"""Reading data: folders, episodes, routes and splits."""
