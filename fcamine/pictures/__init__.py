"""Pictures and previews. Each module imports its drawing libraries only when it draws."""
