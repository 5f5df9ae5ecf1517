package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// play is a command in which the test program plays a part, since an image has no interpreter.
func play(part string) string { return selfInside + " play " + part }

// Each hog takes 200 MiB and no more, and ends by itself.
const hogBytes = 200 * mebibyte

func playPart() {
	if len(os.Args) < 3 || os.Args[1] != "play" {
		return
	}
	var err error
	if os.Args[2] == "fetch" {
		err = fetchThroughProxy(os.Args[3])
	} else if err = hog(os.Args[2]); err == nil {
		time.Sleep(20 * time.Second)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	os.Exit(0)
}

func fetchThroughProxy(address string) error {
	proxy, err := url.Parse(os.Getenv("http_proxy"))
	if err != nil {
		return err
	}
	response, err := (&http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}).Get(address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	body, err := io.ReadAll(response.Body)
	fmt.Println(string(body))
	return err
}

func hog(kind string) error {
	if kind == "semaphores" {
		const perSet, bytesEach = 32000, 64
		for range hogBytes / (perSet * bytesEach) {
			if _, _, errno := unix.Syscall(unix.SYS_SEMGET, unix.IPC_PRIVATE, perSet, 0o600); errno != 0 {
				return errno
			}
		}
		return nil
	}
	flags := cmp.Or(map[string]int{"shared": unix.MAP_SHARED}[kind], unix.MAP_PRIVATE)
	memory, err := unix.Mmap(-1, 0, hogBytes, unix.PROT_READ|unix.PROT_WRITE, flags|unix.MAP_ANON)
	for i := 0; i < len(memory); i += os.Getpagesize() {
		memory[i] = 1
	}
	return err
}
