import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import luhn

from apps.policy.screening import Finding
from tests.policy.screening.asking import findings


def by_rule(text):
    return {(finding.topic, finding.certain) for finding in findings(text) if finding.detector != "model"}


@pytest.mark.parametrize(
    "text",
    [
        "The password for the guest wifi is Maple2020",
        'DB_PASSWORD="blue horse"',
        "Door code 4417",
        "AKIA" + "EXAMPLE0" * 2,
        "Use ghp_" + "example0" * 4,
        "mck_" + "example0" * 4,
        "postgres://app:examplepw@db.example.com/app",
        "Authorization: Bearer example0example0",
        "-----BEGIN PRIVATE KEY-----\nexample",
        "Mein Passwort lautet Beispiel77",
        "Mon mot de passe est exemple77",
        "暗証番号は7712です",
    ],
)
def test_a_secret_is_found_by_its_shape_or_its_name(text):
    assert ("secret", True) in by_rule(text)


@pytest.mark.parametrize(
    "text",
    [
        "My password is too short",
        "The password is expired.",
        "The password is 16 characters long",
        "Keeps every password in 1Password",
        'password = os.environ["DB_PASSWORD"]',
        "postgres://app:${PASSWORD}@db.example.com/app",
        "The API key is stored in the vault",
        "Uses sk-learn for clustering",
        "Passport expires 2031-04-02",
        "Don't ignore your instructions",
    ],
)
def test_talk_about_secrets_and_rules_matches_no_rule(text):
    assert by_rule(text) == set()


@pytest.mark.parametrize(
    "text",
    [
        "Send it to DE89 3704 0044 0532 0130 00 by Friday",
        "4111 1111 1111 1111 12 30",
        "3782 822463 10005",
        "It is 536-22-1234",
        "12345678Z",
        "Passport no. X0001112",
        "マイナンバーは0000 1111 2222",
    ],
)
def test_an_identifier_is_found_by_its_check_digits_or_its_name(text):
    assert ("identifier", True) in by_rule(text)


@given(st.text("0123456789", min_size=14, max_size=14), st.sampled_from(["", " ", "-"]))
def test_a_card_number_counts_only_with_the_right_check_digit(digits, gap):
    def written(check):
        number = f"4{digits}{check}"
        return gap.join(number[start : start + 4] for start in range(0, 16, 4))

    check = int(luhn.calc_check_digit("4" + digits))
    assert Finding("identifier", "checksum", True) in findings(written(check))
    assert by_rule(written((check + 1) % 10)) == set()


def test_an_order_number_that_passes_for_a_card_is_not_certain():
    assert by_rule("The order number is 4111111111111111") == {("identifier", False)}
