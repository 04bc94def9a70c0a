"""Match a sweep to the stored study that has the same code, seed and data files."""

from collections.abc import Callable

from ratecheck.errors import InputError
from ratecheck.montecarlo._sweep._data_files import MODIFIED, FileUsage
from ratecheck.montecarlo._sweep._simulation import Simulation
from ratecheck.montecarlo._sweep._store import Store


def select_study(
    store: Store,
    simulation: Simulation,
    seed: int,
    common_parameters: tuple[str, ...],
    compute_digests: Callable[[list[str]], dict[str, str]],
) -> int:
    """The ID of the study whose recorded files are all unchanged, or else of a new study."""
    studies = store.find_studies(simulation.code.digest, seed)
    inputs = {
        study: store.get_inputs(study)
        for study in studies
        if store.get_common_parameters(study) == common_parameters
    }
    paths = sorted(set[str]().union(*inputs.values()))
    digests = compute_digests(paths) if paths else {}
    for study, expected in inputs.items():
        if expected.items() <= digests.items():
            return study
    return store.add_study(simulation.name, simulation.code.digest, seed, common_parameters)


class InputRecorder:
    """Stores the digests of a study's data files, and rejects a batch that read another version."""

    def __init__(self, store: Store, study: int) -> None:
        self._store, self._study = store, study
        self._digests = store.get_inputs(study)
        self._outputs: set[str] = set()

    def record_usage(self, usage: FileUsage) -> None:
        """Call before storing the replicates of a batch."""
        self._outputs |= usage.outputs
        # One worker may read a cache file that another wrote, and that is not an input.
        inputs = {path: d for path, d in usage.inputs.items() if path not in self._outputs}
        digests = {
            path: digest
            for path, digest in (inputs | self._digests).items()
            if path not in self._outputs
        }
        if digests != self._digests:
            digests = self._digests = self._store.update_inputs(
                self._study, digests, removed=self._digests.keys() - digests.keys()
            )
        for path, digest in inputs.items():
            if digest == MODIFIED or digests[path] != digest:
                raise InputError(
                    f"{path} changed during the sweep, or differs between workers; run the sweep "
                    "again, and if the function writes this file, use a temporary directory"
                )
