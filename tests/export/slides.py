"""Reading a PowerPoint file back."""

import io

from pptx import Presentation


def slides_in(file):
    return list(Presentation(io.BytesIO(file)).slides)


def charts_on(slide):
    return [shape.chart for shape in slide.shapes if shape.has_chart]


def shown_text(file):
    """Every paragraph that the audience sees, outside charts."""
    shapes = (shape for slide in slides_in(file) for shape in slide.shapes if shape.has_text_frame)
    return [paragraph.text for shape in shapes for paragraph in shape.text_frame.paragraphs]
