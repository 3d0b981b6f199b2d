"""Drawing charts with matplotlib. Only writing the page imports this."""

from simlab.report.charts import Dots, Heatmap, Lines
from simlab.report.drawing.dots import DotsPainter
from simlab.report.drawing.heatmap import HeatmapPainter
from simlab.report.drawing.lines import LinesPainter
from simlab.report.drawing.painter import Painter
from simlab.report.panels import Selection

_PAINTERS = {Lines: LinesPainter, Dots: DotsPainter, Heatmap: HeatmapPainter}


def painter_of(selection: Selection) -> Painter:
    return _PAINTERS[type(selection.chart)](selection)
