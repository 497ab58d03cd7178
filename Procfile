web: gunicorn --config python:app.server.procfile
