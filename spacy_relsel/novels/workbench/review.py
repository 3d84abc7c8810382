"""One book under review: a change is checked, saved, applied, and then written to the exports."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from filelock import FileLock

from .edits import write_edits
from .folder import EDITS, RECORD, Folder
from .measures import Networks
from .replay import Log, Replay
from .report import findings, report_page
from .requests import Refused, Request, as_edit

QUIET = 1  # seconds without a change before the exports are written, which slows the next one

logger = logging.getLogger("spacy_relsel")


class Review:
    """Another tab, another `relsel review` or a new run may change the folder at any time."""

    replay: Replay
    networks: Networks

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._lock = FileLock(folder.path / ".relsel-edits.lock")
        self._exporter = ThreadPoolExecutor(1)
        self._closing = threading.Event()
        self._analysed_at = 0
        self._catch_up()

    def page(self) -> str:
        with self._lock:
            self._catch_up()
            return report_page(self.networks, self.replay.log(), editable=True)

    def change(self, request: Request) -> dict[str, Any]:
        with self._lock:
            self._catch_up()
            edit = as_edit(request, self.replay)
            earlier = list(self.replay.edits)
            try:
                self.replay.apply(edit)
                if edit.id in self.replay.skipped:
                    raise Refused("noMentions")
                write_edits(self.folder.path / EDITS, self.replay.edits)
            except Exception:
                self.replay = Replay(self._analysis, earlier)
                raise
            self._show()
            return findings(self.networks, self.replay.log())

    def undo(self, edit_id: str) -> dict[str, Any]:
        with self._lock:
            kept = [edit for edit in self.folder.read_edits() if edit.id != edit_id]
            write_edits(self.folder.path / EDITS, kept)
            self._catch_up()
            return findings(self.networks, self.replay.log())

    def close(self) -> None:
        """Wait until the exports are up to date."""
        self._closing.set()
        self._exporter.shutdown()

    def _catch_up(self) -> None:
        edits, analysed_at = self.folder.read_edits(), self.folder.analysed_at()
        if analysed_at != self._analysed_at:
            self._analysis, self._analysed_at = self.folder.read_analysis(), analysed_at
        elif edits == self.replay.edits:
            return
        self.replay = Replay(self._analysis, edits)
        self._show()

    def _show(self) -> None:
        self.networks = Networks(self.replay.result())
        self._exporter.submit(self._export, self.networks, self.replay.log(), self._analysed_at)

    def _export(self, networks: Networks, log: Log, analysed_at: int) -> None:
        if networks is not self.networks:
            return
        self._closing.wait(QUIET)
        folder, output = self.folder, Folder(self.folder.path.parent)
        try:
            with folder.lock:
                is_latest = (log.edits, analysed_at) == (folder.read_edits(), folder.analysed_at())
                if not is_latest or folder.is_published(log.edits):
                    return
                folder.publish(networks, log)
            if (output.path / RECORD).exists():
                with output.lock:
                    output.write_overview(output.record.get("errors", {}))
        except Exception as error:  # In this thread, nobody would hear of it.
            logger.error("Your changes are saved, but the exports couldn't be written: %s", error)
