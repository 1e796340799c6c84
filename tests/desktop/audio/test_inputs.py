"""The channels of real inputs: on PulseAudio, on PipeWire, and through ALSA alone."""

import signal

import pytest

from tests.rig.channels import Ear, PulseInput, side_by_side, tone
from tests.rig.desktop import Desktop, wait_until
from tests.rig.pipewire import PipeWireDesktop, PipeWireInput

LOOPBACK = side_by_side(tone(500), -tone(500), tone(900), tone(1100))


@pytest.mark.parametrize(
    ("kind", "make_input", "positions"),
    [
        (Desktop, PulseInput, "front-left,front-right,rear-left,rear-right"),
        (Desktop, PulseInput, "aux0,aux1,aux2,aux3"),
        (PipeWireDesktop, PipeWireInput, "FL,FR,RL,RR"),
        (PipeWireDesktop, PipeWireInput, "AUX0,AUX1,AUX2,AUX3"),
    ],
)
def test_the_server_mixes_no_channels(started, kind, make_input, positions):
    desktop = started(kind())
    make_input(desktop, "studio", positions).play(LOOPBACK)
    Ear(desktop, "studio").hears(500)
    Ear(desktop, "studio", 4).hears(1100)


@pytest.mark.parametrize(
    ("kind", "make_input", "positions"),
    [(Desktop, PulseInput, "aux0,aux1,aux2,aux3"), (PipeWireDesktop, PipeWireInput, "FL,FR,RL,RR")],
)
def test_an_open_microphone_follows_the_default_to_other_channels(started, kind, make_input, positions):
    desktop = started(kind())
    ear = Ear(desktop)
    assert (ear.warning, ear.has_numpy) == ("", False)
    (studio := make_input(desktop, "studio", positions)).make_default()
    # PipeWire 0.3.65 stalls a player that has begun by the time a recording is moved to its loopback.
    wait_until(lambda: " 4ch " in desktop.run("pactl", "list", "short", "source-outputs").stdout, "the move")
    studio.play(LOOPBACK)
    ear.hears(500)


@pytest.mark.parametrize(
    ("kind", "make_input", "positions"),
    [(Desktop, PulseInput, "aux0,aux1,aux2,aux3"), (PipeWireDesktop, PipeWireInput, "FL,FR,RL,RR")],
)
def test_a_stereo_microphone_on_a_later_pair_is_heard(started, kind, make_input, positions):
    desktop = started(kind())
    make_input(desktop, "studio", positions).play(side_by_side(None, None, tone(500), tone(500)))
    Ear(desktop, "studio").hears(500)


def test_a_channel_that_is_lacking_is_named_and_the_microphone_still_heard(started):
    desktop = started(Desktop())
    PulseInput(desktop, "headset", "mono").play(tone(500))
    ear = Ear(desktop, "headset", 2)
    assert "no channel 2" in ear.warning and "at most 1" in ear.warning
    ear.hears(500)


def test_what_was_said_while_the_process_was_stopped_does_not_pass_for_new(started):
    desktop = started(Desktop())
    studio = PulseInput(desktop, "studio", "mono")
    ear = Ear(desktop, "studio")
    ear.hears()
    ear.process.send_signal(signal.SIGSTOP)
    studio.play(tone(700, 1.5)).wait()
    studio.play(tone(500))
    ear.process.send_signal(signal.SIGCONT)
    heard = []
    wait_until(lambda: heard.append(ear.tones()) or heard[-1] == {500}, "the new tone", interval=0)
    assert sum(700 in tones for tones in heard) <= 3


def test_a_portaudio_device_gives_all_its_channels(started):
    """PipeWire only stands in for the card: ALSA sees a device with exactly four channels."""
    desktop = started(PipeWireDesktop(pulse=False))
    with desktop.alsa_config.open("a") as config:
        config.write("pcm.card { type pipewire; capture_node studio_input; channels 4 }")
    PipeWireInput(desktop, "studio", "FL,FR,RL,RR").play(LOOPBACK)
    Ear(desktop, "card", 3).hears(900)
    ear = Ear(desktop, "card", 5)
    assert "at most 4" in ear.warning
    ear.hears(500)


def test_pipewire_without_its_pulse_server_is_reached_through_alsa(started):
    desktop = started(PipeWireDesktop(pulse=False))
    (studio := PipeWireInput(desktop, "studio", "AUX0,AUX1,AUX2,AUX3")).make_default()
    studio.play(LOOPBACK)
    ear = Ear(desktop, channel=3)
    assert "at most 2" in ear.warning and not ear.has_numpy
    ear.hears(500)
