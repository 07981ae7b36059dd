from tests.handlers.conftest import served, world

__all__ = ["served", "world"]
