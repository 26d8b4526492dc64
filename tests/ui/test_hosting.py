from streamlit import net_util
from streamlit.runtime import media_file_manager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.web.server.server_util import is_url_from_allowed_origins

from simlearn.assets import APP_FOLDER
from simlearn.ui.shell import server


def test_a_foreign_origin_is_refused_without_asking_the_web(monkeypatch):
    asked = []
    monkeypatch.setattr(net_util, "get_external_ip", lambda: asked.append("the web"))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    assert not is_url_from_allowed_origins("http://elsewhere.invalid")
    assert asked == ["the web"]
    server.disable_ip_lookup()
    assert not is_url_from_allowed_origins("http://elsewhere.invalid")
    assert asked == ["the web"]


def test_a_download_outlasts_other_visitors_clicks_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(media_file_manager, "MediaFileMetadata", server.WaitingDownload)
    manager = media_file_manager.MediaFileManager(storage := MemoryMediaFileStorage("/media"))
    manager.execute_deferred(manager.add_deferred(lambda: b"id", "text/csv", "1", "mine.csv"))
    for _ in range(3):
        manager.remove_orphaned_files()
    assert len(storage._files_by_id) == 1
    later = server.time.monotonic() + 100
    monkeypatch.setattr(server.time, "monotonic", lambda: later)
    manager.remove_orphaned_files()
    assert not storage._files_by_id


def test_every_chart_is_drawn_by_the_function_that_removes_the_upload_button():
    sources = [*(APP_FOLDER / "simlearn").rglob("*.py"), *(APP_FOLDER / "pages").glob("*.py")]
    assert [path.name for path in sources if "plotly_chart" in path.read_text(encoding="utf-8")] == ["show.py"]
