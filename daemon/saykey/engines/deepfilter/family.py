"""DeepFilterNet's light half: its name, its files and where they are."""

from collections.abc import Callable, Sequence
from pathlib import Path

from saykey.engines.interfaces import Family, Kind, ModelError, Part, Source
from saykey.settings.schema import EngineSettings

# As its makers publish it, and the same unpacked.
ARCHIVE = "DeepFilterNet3_onnx.tar.gz"
GRAPHS = ("enc.onnx", "erb_dec.onnx", "df_dec.onnx")
# The makers have no repo on the hub. These are copies, which the conversion checks against the original.
_REPOS = ("bitsydarel/deepfilternet3-onnx", "Serkan007/DeepFilterNet3-ONNX", "trysem/DeepFilterNet3")


class DeepFilterNet(Family):
    name = "deepfilter"
    kind: Kind = "denoiser"
    model_files = ("denoiser.onnx",)
    checkpoint_weights = (ARCHIVE, *GRAPHS)
    converted_share = 1.1

    def repos_of(self, model: str) -> Sequence[str]:
        return _REPOS if model == self.name else ()

    def recognises(self, source: Source) -> bool:
        return ARCHIVE in source.files or {*GRAPHS} <= {*source.files}

    def files_to_fetch(self, source: Source) -> list[str]:
        if not self.recognises(source):
            raise ModelError(f"{source.name} does not hold DeepFilterNet 3: it has no {ARCHIVE}.")
        return [ARCHIVE] if ARCHIVE in source.files else list(GRAPHS)

    def build(self, source: Path, target: Path, on_progress: Callable[[int, int], None]) -> None:
        from saykey.engines.deepfilter.convert import read_graphs, write_graph

        files = [source / name for name in self.files_to_fetch(Source.of(source))]
        write_graph(read_graphs(files), target / self.model_files[0])

    def part(self, model: str, folder: Path, settings: EngineSettings) -> Part:
        # In a process of its own, so that its crash takes no recogniser along.
        engine = "saykey.engines.deepfilter.denoiser:Denoiser"
        return Part(name=self.name, engine=engine, host="denoiser", lane="denoising")


FAMILY = DeepFilterNet()
