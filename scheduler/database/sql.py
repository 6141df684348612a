"""Statements that are built and prepared once, because the dispatcher runs them thousands of times."""

import json
from collections.abc import Callable, Iterable
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class _Values(sa.TypeDecorator[Iterable[Any]]):
    impl = sa.types.NullType
    cache_ok = True

    def process_bind_param(self, value: Iterable[Any] | None, dialect: sa.Dialect) -> object:
        values = list(value or ())
        return json.dumps(values) if dialect.name == "sqlite" else values


class _Among(FunctionElement[bool]):
    inherit_cache = True


def among(column: sa.ColumnElement[Any], parameter: str) -> sa.ColumnElement[bool]:
    """`column IN :parameter`, prepared once for lists of any length, where `in_` is once for each length."""
    return _Among(column, sa.bindparam(parameter, type_=_Values()))


@compiles(_Among)
def _compile(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({values}))"
    return f"{column} = ANY({values})"


class gathered(FunctionElement[list[Any]]):
    """A group's values as a list."""

    type = sa.JSON()
    inherit_cache = True


@compiles(gathered)
def _compile_gathered(element: gathered, compiler: SQLCompiler, **options: Any) -> str:
    function = "json_group_array" if compiler.dialect.name == "sqlite" else "json_agg"
    return f"{function}({compiler.process(element.clauses, **options)})"


class joined(FunctionElement[str]):
    """A group's texts, with a comma between them."""

    type = sa.Text()
    inherit_cache = True


@compiles(joined)
def _compile_joined(element: joined, compiler: SQLCompiler, **options: Any) -> str:
    function = "group_concat" if compiler.dialect.name == "sqlite" else "string_agg"
    return f"{function}({compiler.process(element.clauses, **options)}, ',')"


def once_per_dialect(
    build: Callable[[sa.Connection], sa.Executable],
) -> Callable[[sa.Connection], sa.Executable]:
    built: dict[str, sa.Executable] = {}

    def statement(connection: sa.Connection) -> sa.Executable:
        if connection.dialect.name not in built:
            built[connection.dialect.name] = build(connection)
        return built[connection.dialect.name]

    return statement
