module transcribe

go 1.21
