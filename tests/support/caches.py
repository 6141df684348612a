"""What a real process works out once, each test would work out again. Here it is kept for the whole run."""

import gc

import jinja2
import pytest
import sqlalchemy as sa


def pytest_collection_finish():
    """As the `mentoring` command does, since the loaded libraries hold no garbage."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def _caches():
    with pytest.MonkeyPatch.context() as patch:
        _share_compiled_sql(patch)
        _share_compiled_templates(patch)
        yield


def _share_compiled_sql(patch):
    """SQLAlchemy keeps it for each engine, under a key that begins with that engine's dialect."""

    class Shared(dict):
        def get(self, key):
            return super().get(self._alike(*key))

        def __setitem__(self, key, compiled):
            super().__setitem__(self._alike(*key), compiled)

        @staticmethod
        def _alike(dialect, *rest):
            return type(dialect), dialect._json_serializer, *rest

    shared = Shared()
    patch.setattr(sa.Engine, "_compiled_cache", property(lambda _: shared, lambda *_: None), raising=False)


def _share_compiled_templates(patch):
    compiled, make = {}, jinja2.Environment.compile

    def compile_once(environment, source, *args, **options):
        key = source, environment.autoescape is True, *args, *options.items()
        if key not in compiled:
            compiled[key] = make(environment, source, *args, **options)
        return compiled[key]

    patch.setattr(jinja2.Environment, "compile", compile_once)
