"""Files are read whole, or the loss is told with its place."""

import io
import os
import threading
import warnings

import av
import numpy as np
import pytest
import soundfile

from tensorflow_addons_like import huggingface
from tensorflow_addons_like.huggingface import _links, _recording, _sound
from tests.support.sounds import RATE, noise, silence

pytestmark = pytest.mark.filterwarnings("error")

KINDS = {
    "wav": ("wav", "pcm_s16le", {}),
    "rf64": ("wav", "pcm_s16le", {"rf64": "always"}),
    "aiff": ("aiff", "pcm_s16be", {}),
    "flac": ("flac", "flac", {}),
    "mp3": ("mp3", "mp3", {}),
    "ogg": ("ogg", "libopus", {}),
    "m4a": ("ipod", "aac", {}),
    "aac": ("adts", "aac", {}),
    "webm": ("webm", "libopus", {}),
    "caf": ("caf", "pcm_s16le", {}),
    "voc": ("voc", "pcm_s16le", {}),
}
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf11")
ASF_DATA = bytes.fromhex("3626b2758e66cf11")


class Pipe:
    """A writer cannot go back in it to fill in a header."""

    def __init__(self, file):
        self.write = file.write


def add_sound(container, codec, samples, rate=RATE, start=0):
    track = container.add_stream(codec, rate=rate, layout="mono")
    frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
    frame.sample_rate, frame.pts = RATE, start * RATE
    return lambda: container.mux(track.encode(frame) + track.encode(None))


def encoded(kind, samples, *, rate=RATE, piped=False):
    form, codec, options = KINDS[kind]
    file = io.BytesIO()
    with av.open(Pipe(file) if piped else file, "w", form, options) as container:
        add_sound(container, codec, samples, rate)()
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(contents):
        (path := tmp_path / "recording").write_bytes(contents)
        with _recording.from_file(str(path)) as sound:
            return np.concatenate(list(_sound.resampled(sound, RATE))).mean(axis=1)

    return read


def seconds(expected):
    return pytest.approx(expected * RATE, abs=0.25 * RATE)


def chord(rate):
    time = np.arange(rate * 6) / rate
    return 0.3 * np.sin(2 * np.pi * 441 * time) + 0.2 * np.sin(2 * np.pi * 1013 * time)


@pytest.mark.parametrize(
    ("form", "rate", "channels", "error"),
    [
        ("wav", 8000, 1, 1e-3),
        ("wav", 48000, 6, 1e-3),
        ("wav", 16000, 10, 1e-3),
        ("caf", 16000, 2, 1e-3),
        ("voc", 16000, 1, 1e-3),
        ("flac", 44100, 2, 1e-3),
        ("ogg", 22050, 2, 0.05),
        ("mp3", 44100, 2, 0.05),
    ],
)
def test_the_samples_are_those_that_were_written(read, form, rate, channels, error):
    gains = np.linspace(0.5, 1.5, channels) if channels > 1 else [1]
    soundfile.write(
        file := io.BytesIO(), np.outer(chord(rate), gains), rate, format=form
    )
    heard = read(file.getvalue())
    assert len(heard) == pytest.approx(6 * RATE, abs=0.02 * RATE)
    assert np.abs(heard[2000:90000] - chord(RATE)[2000:90000]).max() < error


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_read_whole(read, kind):
    assert len(read(encoded(kind, noise(4)))) == seconds(4)


@pytest.mark.parametrize("kind", ["wav", "flac", "mp3", "ogg", "webm", "caf", "voc"])
def test_a_file_that_was_written_to_a_pipe(read, kind):
    assert len(read(encoded(kind, noise(4), piped=True))) == seconds(4)


@pytest.mark.parametrize("rate", [16000, 48000])
def test_joined_mp3_files(read, rate):
    joined = encoded("mp3", noise(3)) + encoded("mp3", noise(4), rate=rate)
    assert len(read(joined)) == seconds(7)


def test_a_chained_ogg_file(read):
    assert len(read(encoded("ogg", noise(3)) + encoded("ogg", noise(4)))) == seconds(7)


def vorbis(samples, rate, level=0.5):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format="ogg", compression_level=level)
    return file.getvalue()


@pytest.mark.parametrize(
    ("rate", "channels", "level"), [(RATE, 1, 0.1), (44100, 1, 0.5), (RATE, 2, 0.5)]
)
def test_chained_vorbis_of_other_settings(read, rate, channels, level):
    later = vorbis(np.outer(chord(rate), np.ones(channels)), rate, level)
    heard = read(vorbis(noise(2), RATE) + later)
    assert len(heard) == seconds(8)
    np.testing.assert_array_equal(heard[-5 * RATE :], read(later)[-5 * RATE :])


def test_a_link_that_is_cut_short_is_told_and_the_next_is_read(read):
    whole = encoded("ogg", noise(4))
    with pytest.warns(UserWarning, match=r"cut short at [56]\.\d s"):
        assert len(read(whole + whole[: len(whole) * 6 // 10] + whole)) == seconds(10)
    with pytest.warns(UserWarning, match=r"part at 4\.0 s that cannot be read"):
        assert len(read(whole + whole[:40])) == seconds(4)


@pytest.mark.parametrize("size", [1, 7, 5000])
def test_a_pipes_links_do_not_depend_on_how_its_bytes_come(size):
    class Trickle(io.BytesIO):
        def seekable(self):
            return False

        def read(self, most):
            return super().read(min(most, size))

    parts = [encoded("ogg", noise(1)) + b"TAG" * 50, vorbis(noise(1), RATE)]
    links = _links.links(Trickle(b"".join(parts)))
    assert [b"".join(iter(lambda x=x: x.read(99), b"")) for x in links] == parts


@pytest.mark.parametrize("form", ["matroska", "ogg"])
def test_a_clock_that_starts_late_is_no_loss(read, form):
    with av.open(file := io.BytesIO(), "w", form) as container:
        add_sound(container, "libopus", noise(3), start=100)()
    assert len(read(file.getvalue())) == seconds(3)


@pytest.mark.parametrize("parts", [[silence(3), noise(5)], [noise(3), silence(5)]])
def test_a_variable_rate_mp3_file_that_states_no_length(read, parts):
    soundfile.write(file := io.BytesIO(), np.concatenate(parts), RATE, format="mp3")
    contents = file.getvalue()
    assert b"Xing" in contents[:60]
    assert len(read(contents[contents.index(contents[:2], 200) :])) == seconds(8)


@pytest.mark.parametrize("kind", [x for x in KINDS if x != "m4a"])
def test_half_a_file_gets_a_warning(read, kind):
    contents = encoded(kind, noise(8))
    with pytest.warns(UserWarning, match=r"cut short at [34]\.\d s"):
        assert 2.9 * RATE < len(read(contents[: len(contents) // 2 + 7])) < 4.5 * RATE


@pytest.mark.parametrize("kind", ["flac", "ogg", "m4a", "webm", "mp3", "aac"])
def test_a_hole_is_told_and_later_sound_keeps_its_time(read, kind):
    contents = bytearray(encoded(kind, noise(8)))
    contents[len(contents) // 2 : len(contents) // 2 + 3000] = bytes(3000)
    with pytest.warns(UserWarning, match=r"lacks sound at [34]\.\d s"):
        assert len(read(contents)) == seconds(8)


COVER = b"ID3\4\0\0\0\2\0\0" + np.random.default_rng(0).bytes(2 << 14)
JOINS = {
    "tags": (0, b"TAG" + bytes(125) + b"ID3\4\0\0\0\0\x28\0" + bytes(40 << 7)),
    "cover": (0, COVER),
    "cover after a cut": (100, COVER),
    "padding": (0, bytes(4000) + b"TAG" + bytes(125)),
    "lyrics": (0, b"LYRICSBEGIN" + b"la " * 1500 + b"LYRICS200TAG" + bytes(125)),
}


@pytest.mark.parametrize("join", JOINS)
@pytest.mark.parametrize("kind", ["mp3", "aac"])
def test_tags_between_joined_files_are_no_hole(read, kind, join):
    cut, tags = JOINS[join]
    if kind == "mp3" and tags is COVER:  # FFmpeg does lose the frame after a picture.
        warnings.simplefilter("ignore")
    part = encoded(kind, noise(3))
    assert len(read(part[: len(part) - cut] + tags + part)) == seconds(6)


def test_a_film_whose_stated_size_is_stale_is_whole(read):
    contents = bytearray(film("asf", [0]))
    at = contents.index(ASF_FILE_PROPERTIES) + 40
    contents[at : at + 8] = (len(contents) + 50000).to_bytes(8, "little")
    assert len(read(contents)) == len(read(film("asf", [0])))


def test_a_film_that_is_cut_between_its_packets(read):
    contents = film("asf", [0])
    with pytest.warns(UserWarning, match="cut short"):
        read(contents[: contents.index(ASF_DATA) + 50 + 3 * 3200])


def test_sound_past_a_wav_files_stated_end_is_told(read):
    with pytest.warns(UserWarning, match=r"ends at 2\.0 s by its header"):
        read(encoded("wav", noise(2)) * 2)


def film(form, sound_starts):
    file = io.BytesIO()
    with av.open(file, "w", form) as container:
        picture = container.add_stream("mpeg4", rate=2, width=16, height=16)
        writers = [add_sound(container, "aac", noise(2), start=x) for x in sound_starts]
        for _ in range(12):
            container.mux(picture.encode(av.VideoFrame(16, 16, "yuv420p")))
        container.mux(picture.encode(None))
        for write in writers:
            write()
    return file.getvalue()


@pytest.mark.parametrize("form", ["mp4", "matroska"])
def test_a_films_sound_has_the_pictures_times(read, form):
    heard = read(film(form, [1]))
    assert np.flatnonzero(np.abs(heard) > 0.1)[0] == seconds(1)
    assert len(heard) == seconds(3)


def test_a_films_sound_may_end_before_its_picture(read):
    assert len(read(film("asf", [0]))) == seconds(2)


def test_a_second_track_is_told(read):
    with pytest.warns(UserWarning, match="2 sound tracks"):
        read(film("matroska", [0, 0]))


def test_a_pipe_is_read_whole_even_with_its_index_last(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    writer = threading.Thread(target=path.write_bytes, args=[encoded("m4a", noise(9))])
    huggingface.AcousticModel.check(path)
    writer.start()
    with _recording.from_file(str(path)) as sound:
        for _ in range(2):
            assert sum(map(len, _sound.resampled(sound, RATE))) == seconds(9)
    writer.join()


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.wav").write_bytes(encoded("wav", noise(1)))
    (tmp_path / "b.mp3").write_text("ffconcat version 1.0\nfile a.wav\n")
    with pytest.raises(ValueError, match=r"b\.mp3"):
        huggingface.AcousticModel.check("b.mp3")


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "is empty"),
        (b"a line of text\n" * 9, "no recording"),
        (encoded("m4a", noise(4))[:9000], "cut short"),
        (encoded("wav", noise(1))[:78], "no sound"),
        (film("mp4", []), "no sound"),
    ],
    ids=["empty", "text", "cut", "header", "film"],
)
def test_a_bad_file_is_named_without_a_model(tmp_path, contents, message):
    (path := tmp_path / "bad.wav").write_bytes(contents)
    with pytest.raises(ValueError, match=rf"bad\.wav: .*{message}"):
        huggingface.AcousticModel.check(path)
