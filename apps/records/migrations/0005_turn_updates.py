from django.db import migrations

# Extraction marks each turn as read. Only a turn that loses words should empty its subject's search cache.
TRIGGER = """
CREATE FUNCTION renew_epoch_if_reworded() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE accounts_subject SET revision = revision + 1,
        epoch = CASE WHEN id IN (
            SELECT subject_id FROM (SELECT id, subject_id, content FROM changed EXCEPT SELECT id, subject_id, content FROM earlier) AS reworded
        ) THEN gen_random_uuid() ELSE epoch END
    WHERE id = ANY(ARRAY(SELECT DISTINCT subject_id FROM changed));
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER updated AFTER UPDATE ON records_turn REFERENCING OLD TABLE AS earlier NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION renew_epoch_if_reworded();
"""


class Migration(migrations.Migration):
    dependencies = [("records", "0004_embedding_model")]

    operations = [migrations.RunSQL([TRIGGER])]
