package charthouse

// With libgcc_eh, a program has its own unwinder and needs no libgcc_s.

/*
#cgo linux,amd64 LDFLAGS: ${SRCDIR}/libcharthouse_linux_amd64.a
#cgo linux,arm64 LDFLAGS: ${SRCDIR}/libcharthouse_linux_arm64.a
#cgo linux LDFLAGS: -lgcc_eh -lm -ldl -lpthread
#cgo darwin,arm64 LDFLAGS: ${SRCDIR}/libcharthouse_darwin_arm64.a -framework Security -framework CoreFoundation
#cgo windows,amd64 LDFLAGS: ${SRCDIR}/libcharthouse_windows_amd64.a
#cgo windows LDFLAGS: -lws2_32 -lcrypt32 -lbcrypt -lntdll -luserenv -ladvapi32 -lgcc_eh

#if !(defined(__x86_64__) && (defined(__linux__) || defined(_WIN32))) && \
    !(defined(__aarch64__) && (defined(__linux__) || defined(__APPLE__)))
#error "Charthouse is built for linux/amd64, linux/arm64, darwin/arm64 and windows/amd64 only"
#endif
*/
import "C"
