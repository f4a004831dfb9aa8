import pytest

from portal.core import environment


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("a#b/c", "a#b/c"), ("a%23b", "a#b"), ("50%ab", "50%ab"), ("a#%41", "a#%41"), ("9%%41", "9%%41"), ("a@b", "a@b")],
)
def test_a_password_is_read_escaped_or_as_it_is(monkeypatch, typed, meant):
    monkeypatch.setenv("MYPORTAL_MAIL_URL", f"smtp+tls://me%40lab:{typed}@mail.lab.example")
    server = environment.mail_server()
    assert (server["EMAIL_HOST_USER"], server["EMAIL_HOST_PASSWORD"]) == ("me@lab", meant)


def test_other_things_in_the_data_folder_keep_their_modes(monkeypatch, tmp_path):
    monkeypatch.setenv("MYPORTAL_HOME", str(tmp_path))
    (shared := tmp_path / "tmp_shared").mkdir()
    for path in (tmp_path, shared):
        path.chmod(0o755)
    environment.data_folder()
    assert [path.stat().st_mode & 0o777 for path in (tmp_path, shared)] == [0o755, 0o755]


def test_a_folder_that_has_been_served_from_is_made_private(tmp_path, monkeypatch):
    (folder := tmp_path / "home").mkdir()
    monkeypatch.setenv("MYPORTAL_HOME", str(folder))
    for name in ("portal.sqlite3", "port", "usual_port"):
        (folder / name).touch()
    folder.chmod(0o755)
    assert environment.data_folder().stat().st_mode & 0o777 == 0o700
