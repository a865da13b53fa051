"""What the model hears: the speech, of each voice, from a recording or live."""

import io
import itertools
import sys

import numpy as np
import pytest
import soundfile
import torch
import transformers

from tensorflow_addons_like import ctc, huggingface
from tensorflow_addons_like.huggingface import _detector, _pieces, _recording, _timeline
from tests.support import tiny_speech_model
from tests.support.sounds import RATE, music, noise, placed, silence, speech

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

FERRY, GULL = speech("ferry"), speech("gull")
LEFT, RIGHT = placed(8, (1, FERRY)), placed(8, (2, GULL))
DIALOGUE = placed(8, (0.5, FERRY)), placed(8, (4.5, GULL))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return huggingface.AcousticModel(
        tiny_speech_model.save(tmp_path_factory.mktemp("model"))
    )


def heard(emissions):
    """Whether the model ran on each frame."""
    return emissions.min(axis=1) != -30


def stretches(emissions):
    edges = np.flatnonzero(np.diff(heard(emissions), prepend=False, append=False))
    return edges.reshape(-1, 2) / 50


@pytest.mark.parametrize("gain", [1, 0.002, 30000])
def test_the_model_runs_on_the_speech_alone(model, gain):
    sound = placed(20, (2, FERRY), (6, music(4)), (13, GULL))
    expected = [[2, 2 + len(FERRY) / RATE], [13, 13 + len(GULL) / RATE]]
    late, early = (stretches(model(gain * sound)) - expected).T
    assert np.all((late > -0.35) & (late < 0) & (early > -0.1) & (early < 0.5))


@pytest.mark.parametrize("seconds", [9, 9.013])
def test_speech_has_the_frames_and_the_times_of_one_pass(model, seconds):
    sound = placed(seconds, (3.01, FERRY))
    found, whole = model(sound), model(sound, listen="all")
    assert found.shape == whole.shape
    inside = np.flatnonzero(heard(found))[5:-5]
    assert len(inside) > 100
    np.testing.assert_allclose(found[inside], whole[inside], atol=1e-3)
    assert (found[~heard(found)].argmax(axis=1) == 0).all()


@pytest.mark.parametrize("sound", [silence(3), noise(8), noise(8) / 1000, music(8)])
def test_there_are_no_words_without_speech(model, sound):
    assert ctc.Decoder(tiny_speech_model.LABELS).decode(model(sound)).text == ""


def test_for_a_script_all_but_silence_is_heard(model):
    assert heard(model(music(25), listen="sound")).mean() > 0.99
    sound = placed(12, (0, music(3)), (4, FERRY))
    ran = heard(model(sound, listen="sound"))
    assert ran[:300].mean() > 0.98 and not ran[400:].any()


def cut(sound, pace=_pieces.RECORDED):
    cutter = _pieces.Cutter(RATE, 320, "speech", pace)
    return cutter.feed(sound) + cutter.finish()


@pytest.mark.parametrize("late", [0, 0.3, 0.9])
@pytest.mark.parametrize("offset", [0, 0.1])
def test_a_first_word_that_the_detector_misses_is_heard(late, offset, monkeypatch):
    sound = placed(8, (2, FERRY[4000:])) + noise(8) / 1000 + offset
    times = np.arange(250) * _detector.STEP_SECONDS
    chances = ((times > 2 + late) & (times < 4)).astype(float).tolist()
    monkeypatch.setattr(_detector.Detector, "feed", lambda *_: chances)
    (piece,) = cut(sound)
    assert 1.6 < piece.start / 50 < 2


def test_long_speech_is_cut_at_its_pauses_with_no_overlap():
    turn = np.concatenate([FERRY, silence(0.4)])
    pieces = cut(np.tile(turn, 16))
    assert len(pieces) > 2 and all(len(x.samples) < 20.1 * RATE for x in pieces)
    for piece, later in itertools.pairwise(pieces):
        assert piece.next_start is None
        assert piece.start * 320 + len(piece.samples) == later.start * 320
        assert np.abs(later.samples[:320]).max() < 0.01


def test_live_a_brief_pause_ends_a_piece_once_it_is_long():
    sound = np.tile(np.concatenate([FERRY, silence(0.55)]), 4)
    assert (len(cut(sound)), len(cut(sound, _pieces.LIVE))) == (1, 2)


def test_speech_with_no_pause_overlaps():
    sound = np.tile(FERRY[4000:-8000], 24)
    pieces = cut(sound)
    assert [x.next_start for x in pieces] == [*(x.start for x in pieces[1:]), None]
    assert len(sound) < sum(len(x.samples) for x in pieces) < 1.2 * len(sound)


def test_a_seam_neither_drops_nor_doubles_a_label():
    earlier, later = np.full((2, 200, 2), [0.0, -20.0], np.float32)
    for frame in range(0, 199, 10):
        earlier[frame] = later[frame + 1] = [-20, 0]
    place = _timeline.seam(earlier, later)
    assert 50 <= place < 150 and 2 < place % 10 < 9


@pytest.mark.parametrize(
    ("said", "later"), [([0, 5, 0], 3), ([0, 5, 4], 3), ([5, 0, 0], 4), ([5, 5, 5], 10)]
)
def test_words_of_two_pieces_stay_apart(model, said, later):
    timeline = _timeline.Timeline(model._network)
    for start in (0, later):
        frames = np.where(np.eye(10)[said], 0, -20).astype(np.float32)
        timeline.add(_pieces.Piece(start, silence(0)), frames)
    best = ctc.Decoder(tiny_speech_model.LABELS).decode(timeline.take(20))
    first = said.index(5)
    assert [x[:2] for x in best.words] == [("A", first), ("A", later + first)]


def test_two_speakers_at_once_are_heard_apart(model):
    channels = model.channels(np.stack([LEFT, RIGHT]))
    assert isinstance(channels, list) and channels.numbers == [0, 1]
    for found, sound in zip(channels, (LEFT, RIGHT), strict=True):
        np.testing.assert_allclose(found, model(sound), atol=1e-3)
    with pytest.warns(UserWarning, match="mixed"):
        mixed = model(np.stack([LEFT, RIGHT]))
    np.testing.assert_allclose(mixed, model((LEFT + RIGHT) / 2), atol=1e-3)


def test_a_jingle_on_both_channels_does_not_make_two_speakers_one(model):
    both = [np.concatenate([2 * music(5), x]) for x in (LEFT, RIGHT)]
    assert model.channels(np.stack(both)).numbers == [0, 1]


@pytest.mark.parametrize("offset", [0, 0.1])
def test_faint_speech_is_found_after_loud_and_on_an_offset(model, offset):
    sound = placed(12, (1, FERRY), (8, GULL / 100)) + offset
    assert stretches(model(sound)).round().tolist() == [[1, 4], [8, 10]]


def test_what_leaks_into_the_other_channel_is_not_heard_twice(model):
    first, second = DIALOGUE
    found = model.channels(np.stack([first + second / 20, second + first / 20]))
    assert [stretches(x).round().tolist() for x in found] == [[[0, 3]], [[4, 7]]]


def echo(sound, seconds, gain):
    """As a telephone line gives it back: late, faint and smeared."""
    line = np.random.default_rng(0).normal(size=32) * np.exp(-np.arange(32) / 4)
    late = np.roll(np.convolve(sound, line)[: len(sound)], round(seconds * RATE))
    return (gain * sound.std() / late.std() * late).astype(np.float32)


@pytest.mark.parametrize(("seconds", "gain"), [(0.06, 0.4), (0.25, 0.1), (0.7, 0.03)])
def test_a_lines_echo_is_not_heard_twice(model, seconds, gain):
    first, second = DIALOGUE
    sound = [first + echo(second, seconds, gain), second + echo(first, seconds, gain)]
    for found, own in zip(model.channels(np.stack(sound)), DIALOGUE, strict=True):
        np.testing.assert_allclose(stretches(found), stretches(model(own)), atol=0.3)
    assert model.channels(np.stack([echo(LEFT, seconds, gain), LEFT])).numbers == [1]


def test_a_quiet_voice_is_heard_over_an_echo(model):
    quiet = 0.3 * placed(8, (1.2, GULL))
    _, found = model.channels(np.stack([LEFT, quiet + echo(LEFT, 0.2, 0.1)]))
    assert heard(found)[heard(model(quiet))].mean() > 0.9


@pytest.mark.parametrize(
    ("channels", "number"),
    [
        ([LEFT, LEFT], 0),
        ([LEFT, -LEFT], 0),
        ([LEFT, 0.5 * np.roll(LEFT, 90) + noise(8) / 100], 0),
        ([LEFT / 50, LEFT], 1),
        ([LEFT + music(8) / 10, LEFT + music(8, seed=1) / 10], 0),
        ([silence(8), LEFT], 1),
        ([music(8), noise(8) / 100, LEFT, silence(8)], 2),
    ],
    ids=["copy", "inverted", "microphones", "faint", "music", "empty", "film"],
)
def test_one_voice_is_one_channel(model, channels, number):
    found = model.channels(np.stack(channels))
    assert found.numbers == [number]
    assert stretches(found[0]).round().tolist() == [[1, 4]]
    model(np.stack(channels))  # With no warning.


def test_an_inverted_copy_does_not_cancel_the_speech(model):
    np.testing.assert_array_equal(model(np.stack([LEFT, -LEFT])), model(LEFT))


def test_speakers_who_are_panned_are_heard_once(model):
    first, second = DIALOGUE
    (found,) = model.channels(np.stack([2 * first + second, first + 2 * second]))
    assert len(stretches(found)) == 2


def live(model, sound, size, rate=RATE):
    stream = model.stream(rate)
    parts = [stream.feed(sound[i : i + size]) for i in range(0, len(sound), size)]
    return [*parts, stream.feed([]), stream.finish()]


@pytest.mark.parametrize("rate", [16000, 8000])
def test_any_chunks_give_the_same_frames_as_a_recording(model, rate):
    sound = sum(DIALOGUE)[:: RATE // rate]
    whole = model(sound, rate)
    for size in (37, 4000, len(sound)):
        found = np.concatenate(live(model, sound, size, rate))
        np.testing.assert_allclose(found, whole, atol=1e-3)


def test_frames_come_soon_after_a_pause_and_keep_coming_in_silence(model):
    parts = live(model, LEFT, RATE // 4)
    lags = np.arange(1, 33) / 4 - np.cumsum([len(x) for x in parts[:32]]) / 50
    after = int(4 * (1 + len(FERRY) / RATE + 1.25))
    assert lags[after:].max() < 0.35 < lags[after - 4]


def test_a_stream_takes_channels_and_survives_a_bad_chunk(model):
    stream = model.stream(RATE)
    stereo = np.stack([LEFT, -LEFT], axis=1)
    parts = [stream.feed(stereo[:1]), stream.feed(stereo[1:5000].T)]
    with pytest.raises(ValueError, match="NaN"):
        stream.feed([np.nan])
    parts += [stream.feed(stereo[5000:]), stream.finish()]
    np.testing.assert_allclose(np.concatenate(parts), model(LEFT), atol=1e-3)
    with pytest.raises(ValueError, match="finished"):
        stream.feed(LEFT)


@pytest.mark.parametrize(("channels", "axis"), [(1, 1), (2, 1), (2, 0), (12, 0)])
def test_short_chunks_have_the_axes_of_earlier_ones(model, channels, axis):
    sound, stream = noise(0.5), model.stream(RATE, listen="all")
    chunks = np.split(sound, range(100, len(sound), 5))
    parts = [stream.feed(np.stack([x] * channels, axis=1 - axis)) for x in chunks]
    found = np.concatenate([*parts, stream.finish()])
    np.testing.assert_allclose(found, model(sound, listen="all"), atol=1e-3)


@pytest.mark.parametrize("form", ["wav", "ogg"])
def test_ctrl_c_ends_a_pipe_after_its_last_frames(model, monkeypatch, form):
    class Interrupted(io.BytesIO):
        def seekable(self):
            return False

        def read(self, size):
            if found := super().read(size):
                return found
            raise KeyboardInterrupt

    soundfile.write(file := io.BytesIO(), FERRY, RATE, format=form)
    pipe, parts = Interrupted(file.getvalue()), []
    monkeypatch.setattr(_recording, "_open_file", lambda path: pipe)
    with pytest.raises(KeyboardInterrupt):
        parts.extend(model.follow("-"))
    assert heard(np.concatenate(parts)).sum() > 100


def test_the_detector_leaves_pytorch_its_threads(model, monkeypatch):
    for name in [x for x in sys.modules if x.startswith("silero_vad")]:
        monkeypatch.delitem(sys.modules, name)
    _detector._network.cache_clear()
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    model(silence(1))
    threads = torch.get_num_threads()
    torch.set_num_threads(before)
    assert threads == 2


@pytest.mark.parametrize("kind", ["Parakeet", "Lasr"])
def test_models_with_a_mask(tmp_path, kind):
    pytest.importorskip("transformers", "5")  # Before, Parakeet needs librosa.
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    sizes |= {"num_attention_heads": 1, "subsampling_conv_channels": 4}
    config = getattr(transformers, f"{kind}CTCConfig")(
        vocab_size=5, pad_token_id=4, encoder_config={**sizes, "initializer_range": 0.5}
    )
    torch.manual_seed(0)
    getattr(transformers, f"{kind}ForCTC")(config).save_pretrained(tmp_path)
    getattr(transformers, f"{kind}FeatureExtractor")().save_pretrained(tmp_path)
    model = huggingface.AcousticModel(tmp_path)
    assert len(model(noise(0.1), listen="all")) <= 2
    assert (model(silence(1)).argmax(axis=1) == 4).all()
    if kind == "Parakeet":  # The network gives a 26th frame, outside its mask.
        assert len(model(noise(2), listen="all")) == len(model(silence(2))) == 25
    sounds = [noise(1.3), noise(1, seed=1), noise(0.9, seed=2)]
    if kind == "Parakeet":
        assert list(model._network._batches([len(x) for x in sounds])) == [[2, 1, 0]]
    for found, sound in zip(model._network(sounds), sounds, strict=True):
        np.testing.assert_allclose(found, model(sound, listen="all"), atol=1e-3)
