package sandbox

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// fileChannel carries open files between the judge and its helper.
type fileChannel struct{ socket *os.File }

// channelDescriptor is the helper's end: the first file after stderr.
const channelDescriptor = 3

func inheritedChannel(descriptor int) fileChannel {
	syscall.CloseOnExec(descriptor)
	return fileChannel{os.NewFile(uintptr(descriptor), "file channel")}
}

func newFileChannel() (ours, theirs fileChannel, err error) {
	// No fork may come between making the pair and marking it.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return ours, theirs, fmt.Errorf("socketpair: %w", err)
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	return fileChannel{os.NewFile(uintptr(pair[0]), "file channel")}, fileChannel{os.NewFile(uintptr(pair[1]), "file channel")}, nil
}

func (c fileChannel) send(file *os.File) error {
	return syscall.Sendmsg(int(c.socket.Fd()), []byte{0}, syscall.UnixRights(int(file.Fd())), nil, 0)
}

// receiveInto fills each place in turn.
func (c fileChannel) receiveInto(places ...**os.File) (err error) {
	for _, place := range places {
		if *place, err = c.receive(); err != nil {
			return err
		}
	}
	return nil
}

func (c fileChannel) receive() (*os.File, error) {
	control := make([]byte, syscall.CmsgSpace(4))
	_, length, _, _, err := syscall.Recvmsg(int(c.socket.Fd()), make([]byte, 1), control, 0)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:length])
	if err != nil || len(messages) == 0 {
		return nil, errors.Join(errors.New("the other end sent no file"), err)
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(descriptors[0])
	return os.NewFile(uintptr(descriptors[0]), "received file"), nil
}
