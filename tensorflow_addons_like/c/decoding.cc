// The functions of tfal.h that open decoders and decode.
#include <utility>

#include "tensorflow_addons_like/c/boundary.h"
#include "tensorflow_addons_like/c/handles.h"
#include "tensorflow_addons_like/c/version.h"
#include "tensorflow_addons_like/core/util/base/bytes.h"
#include "tensorflow_addons_like/core/util/base/container.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/frame_rate.h"
#include "tensorflow_addons_like/core/util/ctc/hosting/hosted_decoder.h"

namespace {

namespace ctc = tfal::ctc;
using tfal::c::Guard;
using tfal::c::Require;

tfal_decoder* NewDecoder(const tfal::ContainerReader& file) {
  auto decoder = std::make_unique<tfal_decoder>();
  decoder->core = ctc::Decoder::Read(file);
  decoder->frame_rate = ctc::FrameRateOf(decoder->core->spec()).value_or(0);
  for (const std::string& warning : decoder->core->Warnings()) {
    tfal::c::AddLine(warning, decoder->warning);
  }
  return decoder.release();
}

// May be null.
std::shared_ptr<const ctc::Hotwords> HotwordsOf(const ctc::Decoder& decoder,
                                                const tfal_options* options) {
  return options ? decoder.CompileHotwords(options->hotwords) : nullptr;
}

void HandOver(ctc::Partial found, tfal_stream& stream, tfal_partial** partial) {
  if (partial == nullptr) return;
  *partial = tfal::c::MakePartial(std::move(found),
                                  std::exchange(stream.new_warning, ""))
                 .release();
}

}  // namespace

const char* tfal_version(void) { return tfal::c::kVersion; }

tfal_status tfal_decoder_open(const char* path, tfal_decoder** decoder,
                              tfal_error* error) {
  const auto body = [&] {
    Require(decoder, "decoder");
    *decoder = NewDecoder(tfal::ContainerReader::Open(Require(path, "path")));
  };
  return Guard(error, body, decoder);
}

tfal_status tfal_decoder_from_bytes(const void* bytes, size_t size,
                                    tfal_decoder** decoder, tfal_error* error) {
  const auto body = [&] {
    Require(decoder, "decoder");
    const auto* start = static_cast<const char*>(Require(bytes, "bytes"));
    // What ftell or read gives for a failure, after a cast.
    if (static_cast<ptrdiff_t>(size) < 0) {
      throw tfal::InvalidArgument(tfal::Concat("size is ",
                                               static_cast<ptrdiff_t>(size),
                                               ", but cannot be negative"));
    }
    *decoder = NewDecoder({tfal::Bytes::Copy({start, size}), "the bytes"});
  };
  return Guard(error, body, decoder);
}

void tfal_decoder_free(tfal_decoder* decoder) { delete decoder; }

int64_t tfal_decoder_classes(const tfal_decoder* decoder) {
  return decoder ? decoder->core->labels().size() : 0;
}

double tfal_decoder_frame_rate(const tfal_decoder* decoder) {
  return decoder ? decoder->frame_rate : 0;
}

const char* tfal_decoder_warning(const tfal_decoder* decoder) {
  return decoder ? decoder->warning.c_str() : "";
}

tfal_status tfal_options_new(tfal_options** options, tfal_error* error) {
  const auto body = [&] {
    Require(options, "options");
    *options = new tfal_options;
  };
  return Guard(error, body, options);
}

void tfal_options_free(tfal_options* options) { delete options; }

tfal_status tfal_options_add_hotword(tfal_options* options, const char* hotword,
                                     tfal_error* error) {
  return Guard(error, [&] {
    Require(options, "options");
    for (ctc::Hotword& one :
         ctc::ParseHotwords({Require(hotword, "hotword")})) {
      options->hotwords.push_back(std::move(one));
    }
  });
}

tfal_status tfal_options_set_nbest(tfal_options* options, int64_t count,
                                   tfal_error* error) {
  return Guard(error, [&] {
    ctc::Decoder::CheckNbest(count);
    Require(options, "options")->nbest = count;
  });
}

tfal_status tfal_options_set_flush_after(tfal_options* options, int64_t frames,
                                         tfal_error* error) {
  return Guard(error, [&] {
    if (frames < 1) {
      throw tfal::InvalidArgument(tfal::Concat(
          "flush_after is ", frames, ", but must be at least 1 frame"));
    }
    Require(options, "options")->flush_after = frames;
  });
}

tfal_status tfal_decode(const tfal_decoder* decoder, const void* values,
                        tfal_type type, int64_t frames, int64_t classes,
                        const tfal_options* options, tfal_result** result,
                        tfal_error* error) {
  const auto body = [&] {
    const ctc::Decoder& core = *Require(decoder, "decoder")->core;
    Require(result, "result");
    const auto emissions = tfal::c::ViewOf(values, type, frames, classes);
    const auto hotwords = HotwordsOf(core, options);
    std::vector<ctc::Hypothesis> found;
    if (options && options->nbest) {
      found = core.DecodeNbest(emissions, *options->nbest, hotwords.get());
    } else {
      found.push_back(core.Decode(emissions, hotwords.get()));
    }
    *result = tfal::c::MakeResult(core, std::move(found),
                                  hotwords ? hotwords->warning() : "")
                  .release();
  };
  return Guard(error, body, result);
}

tfal_status tfal_stream_new(const tfal_decoder* decoder,
                            const tfal_options* options, tfal_stream** stream,
                            tfal_error* error) {
  const auto body = [&] {
    const auto& core = Require(decoder, "decoder")->core;
    Require(stream, "stream");
    const auto hotwords = HotwordsOf(*core, options);
    *stream = new tfal_stream{
        {core, hotwords, options ? options->flush_after : std::nullopt},
        hotwords ? hotwords->warning() : ""};
  };
  return Guard(error, body, stream);
}

void tfal_stream_free(tfal_stream* stream) { delete stream; }

tfal_status tfal_stream_feed(tfal_stream* stream, const void* values,
                             tfal_type type, int64_t frames, int64_t classes,
                             tfal_partial** partial, tfal_error* error) {
  const auto body = [&] {
    Require(stream, "stream");
    const auto chunk = tfal::c::ViewOf(values, type, frames, classes);
    HandOver(stream->core.Feed(chunk), *stream, partial);
  };
  return Guard(error, body, partial);
}

tfal_status tfal_stream_flush(tfal_stream* stream, tfal_partial** partial,
                              tfal_error* error) {
  const auto body = [&] {
    Require(stream, "stream");
    HandOver(stream->core.Flush(), *stream, partial);
  };
  return Guard(error, body, partial);
}

tfal_status tfal_stream_finish(tfal_stream* stream, tfal_result** result,
                               tfal_error* error) {
  const auto body = [&] {
    Require(stream, "stream");
    Require(result, "result");
    std::vector<ctc::Hypothesis> found;
    found.push_back(stream->core.Finish());
    *result = tfal::c::MakeResult(stream->core.decoder(), std::move(found),
                                  stream->hotwords_warning)
                  .release();
  };
  return Guard(error, body, result);
}
