"""Settings that `gunicorn` reads when it is run in this folder."""

import users

wsgi_app = "service:app"
workers = 4


def on_starting(server: object) -> None:
    users.start()
