// Rust and Go get entropy from this function of Windows 10, which Wine 8 lacks. It passes the call to an older one.

unsigned char SystemFunction036(void *bytes, unsigned long length);

int ProcessPrng(unsigned char *bytes, unsigned long long length) {
    return SystemFunction036(bytes, (unsigned long)length);
}
