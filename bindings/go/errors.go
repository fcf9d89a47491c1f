//go:build cgo

package charthouse

// Error makes each code a target for [errors.Is].
func (c ErrorCode) Error() string { return string(c) }

func newError(code ErrorCode, message string) *Error { return &Error{Code: code, Message: message} }

func causedBy(code ErrorCode, cause error) *Error {
	return &Error{Code: code, Message: cause.Error(), cause: cause}
}

func (e *Error) Error() string { return e.Message }

// Is reports whether target is the error's [ErrorCode].
func (e *Error) Is(target error) bool { return target == error(e.Code) }

// Unwrap returns the Go error behind this one, such as that of an fs.FS, if there is one.
func (e *Error) Unwrap() error { return e.cause }
