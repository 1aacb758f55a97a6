"""The Django project: settings, addresses, the server and the admin site."""
