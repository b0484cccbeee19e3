from django.db import migrations

# The search cache relies on these, so they sit in the database, where no write can go round them.
# A row takes its revision under the subject's lock; revisions therefore follow the order of commits.
FUNCTIONS = """
CREATE FUNCTION stamp_revision() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    SELECT revision + 1 INTO NEW.revision FROM accounts_subject WHERE id = NEW.subject_id FOR NO KEY UPDATE;
    NEW.revision := coalesce(NEW.revision, 0);
    RETURN NEW;
END $$;

CREATE FUNCTION raise_revision() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE accounts_subject SET revision = revision + 1
    WHERE id = ANY(ARRAY(SELECT DISTINCT subject_id FROM changed));
    RETURN NULL;
END $$;

CREATE FUNCTION renew_epoch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE accounts_subject SET revision = revision + 1, epoch = gen_random_uuid()
    WHERE id = ANY(ARRAY(SELECT DISTINCT subject_id FROM changed));
    RETURN NULL;
END $$;

CREATE FUNCTION raise_revision_or_renew_epoch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE accounts_subject SET revision = revision + 1,
        epoch = CASE WHEN id IN (SELECT subject_id FROM changed WHERE status = 'revoked') THEN gen_random_uuid() ELSE epoch END
    WHERE id = ANY(ARRAY(SELECT DISTINCT subject_id FROM changed));
    RETURN NULL;
END $$;
"""


def tracked(table: str, searchable: str, after_update: str, personal_columns: list[str]) -> str:
    # The planner's statistics would keep samples of these columns after their rows were erased.
    unsampled = ", ".join(f"ALTER {column} SET STATISTICS 0" for column in personal_columns)
    return f"""
    CREATE TRIGGER stamp BEFORE INSERT OR UPDATE ON {table}
        FOR EACH ROW WHEN ({searchable}) EXECUTE FUNCTION stamp_revision();
    CREATE TRIGGER inserted AFTER INSERT ON {table} REFERENCING NEW TABLE AS changed
        FOR EACH STATEMENT EXECUTE FUNCTION raise_revision();
    CREATE TRIGGER updated AFTER UPDATE ON {table} REFERENCING NEW TABLE AS changed
        FOR EACH STATEMENT EXECUTE FUNCTION {after_update}();
    CREATE TRIGGER deleted AFTER DELETE ON {table} REFERENCING OLD TABLE AS changed
        FOR EACH STATEMENT EXECUTE FUNCTION renew_epoch();
    ALTER TABLE {table} SET (toast_tuple_target = 8160), {unsampled};
    """


class Migration(migrations.Migration):
    dependencies = [("records", "0001_initial")]

    operations = [
        migrations.RunSQL([FUNCTIONS]),
        migrations.RunSQL(
            tracked(
                "records_memory",
                "NEW.status <> 'revoked'",
                "raise_revision_or_renew_epoch",
                ["content", "key", "scope", "metadata", "source_id", "embedding", "terms"],
            )
        ),
        migrations.RunSQL(
            tracked(
                "records_turn",
                "true",
                "renew_epoch",
                ["content", "conversation", "outside_id", "speaker", "embedding", "terms"],
            )
        ),
        migrations.RunSQL(
            """
            ALTER TABLE accounts_subject SET (fillfactor = 70),
                ALTER external_id SET STATISTICS 0, ALTER blocked_topics SET STATISTICS 0;
            ALTER TABLE accounts_stafflook ALTER reason SET STATISTICS 0;
            ALTER TABLE accounts_subjecttoken ALTER name SET STATISTICS 0;
            """
        ),
    ]
