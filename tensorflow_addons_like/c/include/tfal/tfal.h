// The CTC decoder of tensorflow_addons_like, for C99 and any language that can
// call it. Python's Decoder.save writes the file that it opens.
//
// Errors. A function that can fail returns a status, and describes a failure in
// `error` unless that is null. Its outputs are then null. Nothing throws,
// aborts or prints. The other functions take a null handle for an empty one.
//
// Ownership. Free each handle that you receive through an output, in any order.
// Freeing null does nothing. A const pointer that a function returns lasts as
// long as the handle that it came from. No function keeps a pointer to your
// memory.
//
// Threads. Any number of threads may use one handle at once through const
// pointers. A call that takes it without const must be its only user. No handle
// is tied to a thread, and the library starts none.
//
// Text is UTF-8, and ends in a zero byte, which a size does not count. You need
// the size only if a label holds a zero byte too. Scores are natural logs.
//
// Later releases only add to this interface: functions, statuses, types of
// values, and fields at the end of tfal_word.
#ifndef TFAL_TFAL_H_
#define TFAL_TFAL_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t tfal_status;
enum {
  TFAL_OK = 0,
  TFAL_INVALID_ARGUMENT = 1,
  TFAL_FORMAT_ERROR = 2,  // The file is damaged, or of another kind.
  TFAL_FILE_ERROR = 3,    // The system refused to read it.
  TFAL_OUT_OF_MEMORY = 4,
  TFAL_INTERNAL_ERROR = 5
};

// Yours to allocate. A success leaves an empty message.
typedef struct tfal_error {
  char message[1024];
} tfal_error;

// The library's release, such as "0.2.0".
const char* tfal_version(void);

// ---- Decoders

typedef struct tfal_decoder tfal_decoder;

// Both copy the file, so it may change afterwards.
tfal_status tfal_decoder_open(const char* path, tfal_decoder** decoder,
                              tfal_error* error);
tfal_status tfal_decoder_from_bytes(const void* bytes, size_t size,
                                    tfal_decoder** decoder, tfal_error* error);
void tfal_decoder_free(tfal_decoder* decoder);

// How many values a frame must have.
int64_t tfal_decoder_classes(const tfal_decoder* decoder);
// Frames a second, as Python's Decoder.frame_rate: that option, or else 50 for
// wav2vec2's kind of labels. It is 0 if neither tells.
double tfal_decoder_frame_rate(const tfal_decoder* decoder);
// Likely mistakes in the decoder's options, one a line. Usually empty.
const char* tfal_decoder_warning(const tfal_decoder* decoder);

// ---- Options of a call or a stream. Null stands for the defaults.

typedef struct tfal_options tfal_options;

tfal_status tfal_options_new(tfal_options** options, tfal_error* error);
void tfal_options_free(tfal_options* options);

// Adds to the decoder's own hotwords. A tab and a weight may follow the phrase.
// A second tab makes it a written form, and what sounds alike follows:
// "Okonkwo", "Okonkwo\t8" or "Okonkwo\t\toh conk wo".
tfal_status tfal_options_add_hotword(tfal_options* options, const char* hotword,
                                     tfal_error* error);
// Makes tfal_decode find up to `count` distinct texts. Streams ignore it.
tfal_status tfal_options_set_nbest(tfal_options* options, int64_t count,
                                   tfal_error* error);
// Makes a stream flush after so many silent frames. tfal_decode ignores it.
tfal_status tfal_options_set_flush_after(tfal_options* options, int64_t frames,
                                         tfal_error* error);

// ---- Decoding

typedef int32_t tfal_type;
enum {
  TFAL_FLOAT32 = 1,
  TFAL_FLOAT16 = 2,
  TFAL_BFLOAT16 = 3,
  TFAL_FLOAT64 = 4
};

typedef struct tfal_result tfal_result;

// `values` are one item's logits, log-probabilities or probabilities: `frames`
// rows of `classes` each, with no gaps. They may be null if there are no
// frames.
tfal_status tfal_decode(const tfal_decoder* decoder, const void* values,
                        tfal_type type, int64_t frames, int64_t classes,
                        const tfal_options* options, tfal_result** result,
                        tfal_error* error);
void tfal_result_free(tfal_result* result);

typedef struct tfal_word {
  const char* text;
  size_t text_size;
  int64_t start;      // The first frame of its first label.
  int64_t end;        // The frame after its last label.
  double confidence;  // From 0 to 1.
} tfal_word;

const char* tfal_result_text(const tfal_result* result);
size_t tfal_result_text_size(const tfal_result* result);
// It is -INFINITY if no allowed text fits the frames.
double tfal_result_score(const tfal_result* result);
size_t tfal_result_word_count(const tfal_result* result);
// Null past the last. Ask for each word: the struct's size may grow.
const tfal_word* tfal_result_word(const tfal_result* result, size_t index);
// The text's classes, without blanks and repeats.
size_t tfal_result_label_count(const tfal_result* result);
const int32_t* tfal_result_labels(const tfal_result* result);
// The next best of an n-best list, or null. The first result owns it.
const tfal_result* tfal_result_next(const tfal_result* result);
// Likely mistakes in the input or the hotwords, one a line. Usually empty.
const char* tfal_result_warning(const tfal_result* result);

// ---- Streams

typedef struct tfal_stream tfal_stream;
// What a stream has found after one call. Later calls do not change it.
typedef struct tfal_partial tfal_partial;

tfal_status tfal_stream_new(const tfal_decoder* decoder,
                            const tfal_options* options, tfal_stream** stream,
                            tfal_error* error);
void tfal_stream_free(tfal_stream* stream);

// Takes the next frames, as tfal_decode does. `partial` may be null. A chunk
// that gets TFAL_INVALID_ARGUMENT leaves the stream as it was. After any other
// failure, free the stream.
tfal_status tfal_stream_feed(tfal_stream* stream, const void* values,
                             tfal_type type, int64_t frames, int64_t classes,
                             tfal_partial** partial, tfal_error* error);
// Ends the word and makes all the text final. `partial` may be null.
tfal_status tfal_stream_flush(tfal_stream* stream, tfal_partial** partial,
                              tfal_error* error);
// No chunk may follow. Without a flush, the result is that of tfal_decode.
tfal_status tfal_stream_finish(tfal_stream* stream, tfal_result** result,
                               tfal_error* error);

void tfal_partial_free(tfal_partial* partial);

// The best text so far, and the words at its start that are final. Each is
// built when first asked for, in time that grows with its length, and lasts as
// long as `partial`. `size` may be null.
tfal_status tfal_partial_text(tfal_partial* partial, const char** text,
                              size_t* size, tfal_error* error);
tfal_status tfal_partial_stable(tfal_partial* partial, const char** text,
                                size_t* size, tfal_error* error);
// The words that this call made final, with frames from the stream's start.
size_t tfal_partial_new_word_count(const tfal_partial* partial);
const tfal_word* tfal_partial_new_word(const tfal_partial* partial,
                                       size_t index);
// The last frames in a row whose best class is the blank or a bare space.
int64_t tfal_partial_silent_frames(const tfal_partial* partial);
// As a result's, but each is given only once in a stream.
const char* tfal_partial_warning(const tfal_partial* partial);

#ifdef __cplusplus
}
#endif

#endif  // TFAL_TFAL_H_
