"""`serve`: a small supervisor, with the web server and a worker as its children."""
