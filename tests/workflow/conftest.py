import pytest

from tests.workflow.faulty import TARGET, Faulty


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    folder = Faulty(tmp_path_factory.mktemp("undisturbed"))
    folder.run(TARGET)
    return folder
