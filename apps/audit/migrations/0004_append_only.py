from django.db import migrations

# Nothing here fires on an insert. A row may be deleted only after a seal has declared it trimmed.
GUARDS = """
CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE insufficient_privilege USING MESSAGE = 'The audit log is append-only.';
END $$;

CREATE FUNCTION audit_allow_only_trimming() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    head record;
    allowed boolean;
BEGIN
    SELECT trimmed_event, trimmed_seal INTO head FROM audit_seal ORDER BY number DESC LIMIT 1;
    IF TG_TABLE_NAME = 'audit_event' THEN
        SELECT count(*) = 0 OR max(id) <= head.trimmed_event INTO allowed FROM gone;
    ELSE
        SELECT count(*) = 0 OR max(number) <= head.trimmed_seal INTO allowed FROM gone;
    END IF;
    IF allowed IS NOT true THEN
        RAISE insufficient_privilege USING MESSAGE = 'The audit log is append-only.';
    END IF;
    RETURN NULL;
END $$;
"""


def guarded(table: str) -> str:
    return f"""
    CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON {table}
        FOR EACH STATEMENT EXECUTE FUNCTION audit_refuse();
    CREATE TRIGGER only_trimming AFTER DELETE ON {table} REFERENCING OLD TABLE AS gone
        FOR EACH STATEMENT EXECUTE FUNCTION audit_allow_only_trimming();
    """


class Migration(migrations.Migration):
    dependencies = [("audit", "0003_seals_and_webhooks")]

    operations = [migrations.RunSQL([GUARDS, guarded("audit_event"), guarded("audit_seal")])]
