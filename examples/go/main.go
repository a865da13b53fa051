// transcribe DECODER FRAMES [HOTWORD...] prints the text and the words of a
// file of float32 frames. docs/c.md says how to build it.
package main

// #cgo pkg-config: tfal
// #include <stdlib.h>
// #include <tfal/tfal.h>
import "C"

import (
	"errors"
	"fmt"
	"log"
	"os"
	"unsafe"
)

// Word has frames for its times.
type Word struct {
	Text       string
	Start, End int
	Confidence float64
}

func failure(e *C.tfal_error) error {
	return errors.New(C.GoString(&e.message[0]))
}

// warn shows, for example, a hotword that the labels cannot spell.
func warn(warning *C.char) {
	if *warning != 0 {
		log.Print(C.GoString(warning))
	}
}

// decode may be called by any number of goroutines with one decoder.
func decode(decoder *C.tfal_decoder, values []float32, hotwords []string) (string, []Word, error) {
	var e C.tfal_error
	var options *C.tfal_options
	if C.tfal_options_new(&options, &e) != C.TFAL_OK {
		return "", nil, failure(&e)
	}
	defer C.tfal_options_free(options)
	for _, hotword := range hotwords {
		text := C.CString(hotword)
		defer C.free(unsafe.Pointer(text))
		if C.tfal_options_add_hotword(options, text, &e) != C.TFAL_OK {
			return "", nil, failure(&e)
		}
	}

	classes := C.tfal_decoder_classes(decoder)
	if C.int64_t(len(values))%classes != 0 {
		return "", nil, fmt.Errorf("%d values are not frames of %d", len(values), classes)
	}
	var result *C.tfal_result
	if C.tfal_decode(decoder, unsafe.Pointer(unsafe.SliceData(values)), C.TFAL_FLOAT32,
		C.int64_t(len(values))/classes, classes, options, &result, &e) != C.TFAL_OK {
		return "", nil, failure(&e)
	}
	defer C.tfal_result_free(result)
	warn(C.tfal_result_warning(result))
	words := make([]Word, C.tfal_result_word_count(result))
	for i := range words {
		w := C.tfal_result_word(result, C.size_t(i))
		words[i] = Word{C.GoString(w.text), int(w.start), int(w.end), float64(w.confidence)}
	}
	return C.GoString(C.tfal_result_text(result)), words, nil
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: transcribe DECODER FRAMES [HOTWORD...]")
	}
	var e C.tfal_error
	var decoder *C.tfal_decoder
	path := C.CString(os.Args[1])
	defer C.free(unsafe.Pointer(path))
	if C.tfal_decoder_open(path, &decoder, &e) != C.TFAL_OK {
		log.Fatal(failure(&e))
	}
	defer C.tfal_decoder_free(decoder)
	warn(C.tfal_decoder_warning(decoder))

	// In a real program these come from the acoustic model.
	bytes, err := os.ReadFile(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	if len(bytes)%4 != 0 {
		log.Fatalf("%s does not hold whole float32 values", os.Args[2])
	}
	values := unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/4)

	text, words, err := decode(decoder, values, os.Args[3:])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	for _, word := range words {
		fmt.Printf("%s %d %d %.2f\n", word.Text, word.Start, word.End, word.Confidence)
	}
}
