from itertools import combinations

import pytest
from playwright.sync_api import expect

from playground import Network
from tests.support.examples import XOR_X, XOR_Y

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def trained(hidden, epochs, **options):
    net = Network(2, 1, hidden, **options)
    net.train(XOR_X, XOR_Y, epochs)
    return net


def hover_over_output(tab):
    label = tab.network.get_by_text("output").bounding_box()
    tab.page.mouse.move(label["x"] + label["width"] / 2, label["y"] - 30)


def shown_value(tab):
    return float(tab.text(".tooltip:visible strong").replace("\N{MINUS SIGN}", "-"))


def test_edges_take_the_colour_of_their_sign_and_the_width_of_their_size(open_tab):
    tab = open_tab("stop=300&speed=max&play=1")
    tab.expect_text("#epoch", "300")
    shapes = tab.network.evaluate("figure => figure.layout.shapes")
    edges = []
    for shape in (each for each in shapes if each["line"]["width"]):
        red, _, blue = bytes.fromhex(shape["line"]["color"][1:])
        for path in shape["path"].split("M")[1:]:
            start, end = path.split("C")[0], path.split(" ")[-1]
            ends = [float(each) for each in f"{start},{end}".split(",")]
            edges.append((ends, blue > red, shape["line"]["width"]))

    # Sorted by their ends, edges are in the order of the weight matrices.
    weights = [weight for layer in trained([4], 300).weights for weight in layer.ravel()]
    pairs = list(zip(weights, sorted(edges), strict=True))
    assert all(is_blue == (weight > 0) for weight, (_, is_blue, _) in pairs if abs(weight) > 0.1)
    widths = [width for _, (_, _, width) in sorted(pairs, key=lambda pair: abs(pair[0]))]
    assert widths == sorted(widths)
    assert widths[-1] > 3 * widths[0] > 0


def test_hover_gives_exact_values_that_keep_updating(open_tab):
    tab = open_tab("layers=1")
    tab.page.get_by_role("button", name="Step").focus()
    hover_over_output(tab)
    expect(tab.page.locator(".tooltip:visible")).to_contain_text("Bias of the output")
    tab.page.keyboard.press("Enter")
    tab.expect_text("#epoch", "1")
    assert shown_value(tab) == pytest.approx(trained([1], 1).biases[1][0], rel=1e-5)

    box = tab.network.bounding_box()
    tab.page.mouse.move(box["x"] + 0.7 * box["width"], box["y"] + box["height"] / 2)
    expect(tab.page.locator(".tooltip:visible")).to_contain_text("layer 1 unit 1 to the output")
    tab.page.keyboard.press("Enter")
    tab.expect_text("#epoch", "2")
    assert shown_value(tab) == pytest.approx(trained([1], 2).weights[1][0, 0], rel=1e-5)


def test_hovering_over_the_curve_gives_an_epochs_loss(open_tab):
    tab = open_tab("stop=100&speed=max&play=1")
    tab.expect_text("#epoch", "100")
    tick = tab.page.locator("#curve .xtick", has_text="60").bounding_box()
    tab.page.mouse.move(tick["x"] + tick["width"] / 2, tick["y"] - 20)
    expect(tab.page.locator(".tooltip:visible")).to_contain_text("Loss at epoch 60")
    expected = Network(2, 1, [4]).train(XOR_X, XOR_Y, 60)[-1]
    assert shown_value(tab) == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_surface_and_the_outputs_own_map_show_xor(open_tab, scheme):
    tab = open_tab("speed=max&play=1", color_scheme=scheme)
    tab.expect_state("learned")
    is_blue = """(canvas, [x, y]) => {
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      copy.drawImage(canvas, 0, 0);
      const [red, , blue, alpha] = copy.getImageData(x, y, 1, 1).data;
      return alpha ? Number(blue > red) : null;
    }"""
    surface, maps = (tab.page.locator(f".{name} canvas") for name in ("surface", "network"))
    label = tab.network.evaluate("figure => figure.layout.annotations.at(-1)")
    for (a, b), answer in zip(XOR_X.tolist(), XOR_Y, strict=True):
        assert surface.evaluate(is_blue, [13 + 53 * a, 66 - 53 * b]) == answer
        assert (
            maps.evaluate(is_blue, [label["x"] - 18 + 36 * a, label["y"] - 24 - 36 * b]) == answer
        )


def overlap(a, b):
    return all(
        a[start] + 0.5 < b[start] + b[size] and b[start] + 0.5 < a[start] + a[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


@pytest.mark.parametrize("layers", ["4", "8,8,8", ",".join(["128"] * 12)], ids=len)
@pytest.mark.parametrize("device", [{}, PHONE], ids=["laptop", "phone"])
def test_nothing_overlaps_or_needs_sideways_scrolling(open_tab, layers, device):
    tab = open_tab(f"layers={layers}", **device)
    width, height = tab.page.viewport_size.values()
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= width
    tab.page.add_style_tag(content=".transport .dock { position: static }")  # It floats by design.
    boxes = tab.page.locator(
        # The row of data scrolls, so it counts as one control.
        ".screen :is(button, input, select, dd, #status, .stage, #datasets):not(#datasets *)"
        ":visible"
    ).evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")
    assert len(boxes) > 15
    assert not [pair for pair in combinations(boxes, 2) if overlap(*pair)]
    assert all(0 <= box["left"] < box["right"] <= width for box in boxes)
    if not device:
        assert max(box["bottom"] for box in boxes) <= height


def test_every_control_has_a_sentence_of_help(open_tab):
    tab = open_tab("seed=1")
    controls = tab.page.locator(":is(.transport, main) :is(button, input, select)")
    assert controls.evaluate_all("all => all.filter(each => !each.closest('[data-help]'))") == []
    tab.page.get_by_role("button", name="Reset").hover()
    expect(tab.page.locator(".tooltip:visible")).to_have_text(
        "Go back to the same starting weights."
    )


def test_plotly_keeps_nothing_from_one_frame_to_the_next(open_tab):
    tab = open_tab("stop=never")
    for epoch in range(1, 16):
        tab.press("Step")
        tab.expect_text("#epoch", str(epoch))
    kept, shapes = tab.network.evaluate("""({ _fullLayout: { xaxis, yaxis, shapes } }) => [
      [xaxis, yaxis].flatMap(Object.values).filter(Array.isArray).map((list) => list.length),
      shapes.length,
    ]""")
    assert max(kept) <= 2 * shapes


def test_plotly_does_not_gather_a_list_of_every_shape_that_it_has_drawn(open_tab):
    tab = open_tab("stop=never&play=1")
    tab.wait_for_epoch(40)
    listed = tab.network.evaluate("figure => figure._fullLayout.xaxis._shapeIndices.length")
    assert 0 < listed < 200


@pytest.mark.server_only
def test_a_viewer_gets_a_layout_for_its_own_screen(open_tab):
    teacher = open_tab("layers=24")
    teacher.press("Present")
    expect(teacher.page.locator("#room-link")).not_to_have_value("")
    viewer = open_tab(teacher.page.locator("#room-link").input_value().split("#")[1], **PHONE)
    for tab in teacher, viewer:
        box, label = tab.network.bounding_box(), tab.network.get_by_text("output").bounding_box()
        assert box["x"] + 0.7 * box["width"] < label["x"] < box["x"] + box["width"] - label["width"]
