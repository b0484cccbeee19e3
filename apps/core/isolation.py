"""Row-level security, declared among a model's constraints so that migrations carry it."""

from typing import Any

from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.backends.ddl_references import Statement, Table
from django.db.models import BaseConstraint

# Each setting is read in a sub-select, so once for a query instead of once for a row. It reads '' after a
# commit. CASE keeps the planner from taking the policy for a selective filter.
_TENANT = "current_setting('memory.tenant', true)"
_SUBJECT = "nullif(current_setting('memory.subject', true), '')"
_SAME_TENANT = f"%(tenant)s = (SELECT nullif(nullif({_TENANT}, ''), '*')::uuid)"
_SYSTEM = f"CASE WHEN (SELECT {_TENANT} = '*') THEN true"
_BY_TENANT = f"{_SYSTEM} ELSE {_SAME_TENANT} END"
_BY_SUBJECT = (
    f"{_SYSTEM} WHEN (SELECT {_SUBJECT} IS NULL) THEN {_SAME_TENANT}"
    f" ELSE {_SAME_TENANT} AND %(subject)s = (SELECT {_SUBJECT}::uuid) END"
)


class RowSecurity(BaseConstraint):
    def __init__(self, *, name: str, tenant: str = "tenant_id", subject: str | None = None) -> None:
        super().__init__(name=name)
        self.tenant = tenant
        self.subject = subject

    def constraint_sql(self, model: Any, schema_editor: Any) -> Any:
        schema_editor.deferred_sql.append(self.create_sql(model, schema_editor))

    def create_sql(self, model: Any, schema_editor: Any) -> Any:
        rule = _BY_SUBJECT if self.subject else _BY_TENANT
        return self._statement(
            "ALTER TABLE %(table)s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;"
            f" CREATE POLICY %(name)s ON %(table)s USING ({rule})",
            model,
            schema_editor,
        )

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        return self._statement("DROP POLICY %(name)s ON %(table)s", model, schema_editor)

    def _statement(self, template: str, model: Any, schema_editor: BaseDatabaseSchemaEditor) -> Statement:
        quote = schema_editor.quote_name
        table = Table(model._meta.db_table, quote)
        return Statement(
            template, table=table, name=quote(self.name), tenant=self.tenant, subject=self.subject
        )

    def validate(self, model: Any, instance: Any, exclude: Any = None, using: Any = None) -> None:
        """Only the database can check a policy."""

    def deconstruct(self) -> Any:
        path, args, kwargs = super().deconstruct()
        return path, args, {**kwargs, "tenant": self.tenant, "subject": self.subject}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RowSecurity) and self.deconstruct() == other.deconstruct()


def isolated_by_tenant(column: str = "tenant_id") -> RowSecurity:
    return RowSecurity(name="%(app_label)s_%(class)s_isolation", tenant=column)


def isolated_by_subject(column: str = "subject_id") -> RowSecurity:
    return RowSecurity(name="%(app_label)s_%(class)s_isolation", subject=column)
