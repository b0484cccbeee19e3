from django.db import migrations

# As for a subject's records, the search cache relies on these. A removal adds 2^32, which starts a new epoch.
TRIGGERS = """
CREATE FUNCTION stamp_chunk() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    SELECT document_revision + 1 INTO NEW.revision FROM accounts_tenant WHERE id = NEW.tenant_id FOR NO KEY UPDATE;
    RETURN NEW;
END $$;

CREATE FUNCTION raise_document_revision() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE accounts_tenant SET document_revision = document_revision + TG_ARGV[0]::bigint
    WHERE id = ANY(ARRAY(SELECT DISTINCT tenant_id FROM changed));
    RETURN NULL;
END $$;

CREATE TRIGGER stamp BEFORE INSERT OR UPDATE ON documents_chunk FOR EACH ROW EXECUTE FUNCTION stamp_chunk();
CREATE TRIGGER inserted AFTER INSERT ON documents_chunk REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION raise_document_revision(1);
CREATE TRIGGER updated AFTER UPDATE ON documents_chunk REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION raise_document_revision(1);
CREATE TRIGGER deleted AFTER DELETE ON documents_chunk REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION raise_document_revision(4294967296);
ALTER TABLE documents_chunk SET (toast_tuple_target = 8160);
"""


class Migration(migrations.Migration):
    dependencies = [("documents", "0001_initial")]

    operations = [migrations.RunSQL([TRIGGERS])]
