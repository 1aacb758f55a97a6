"""The one way for an action to say no."""


class Refused(Exception):
    """Nothing was changed. The cause is worded for whoever asked; `status` and `headers` suit an HTTP answer."""

    def __init__(self, cause: str, status: int = 400, headers: dict[str, str] | None = None) -> None:
        super().__init__(cause)
        self.cause, self.status, self.headers = cause, status, headers
