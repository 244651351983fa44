#include "support/allocations.h"

#include "support/test.h"

#include <errno.h>
#include <stdlib.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

/* Volatile, since a compiler may assume that malloc changes nothing of ours. */
static _Thread_local volatile size_t allocations;

#ifdef SANITIZED

/* A sanitizer has its own allocator, which tells us of each call. */
int install_hooks(
    void (*on_malloc)(const volatile void *, size_t),
    void (*on_free)(const volatile void *)) __asm__("__sanitizer_install_malloc_and_free_hooks");

static void on_malloc(const volatile void *memory, size_t size)
{
    (void)memory;
    (void)size;
    allocations++;
}

static void on_free(const volatile void *memory)
{
    (void)memory;
}

__attribute__((constructor)) static void start_counting(void)
{
    install_hooks(on_malloc, on_free);
}

#else

/* Ours take the allocator's names, and reach glibc's by its second ones. */
#define REPLACES(name) __asm__(name) __attribute__((visibility("default")))

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

void *counted_malloc(size_t size) REPLACES("malloc");
void *counted_calloc(size_t count, size_t size) REPLACES("calloc");
void *counted_realloc(void *memory, size_t size) REPLACES("realloc");
void *counted_memalign(size_t alignment, size_t size) REPLACES("memalign");
void *counted_aligned_alloc(size_t alignment, size_t size) REPLACES("aligned_alloc");
int counted_posix_memalign(void **memory, size_t alignment, size_t size) REPLACES("posix_memalign");

void *counted_malloc(size_t size)
{
    allocations++;
    return glibc_malloc(size);
}

void *counted_calloc(size_t count, size_t size)
{
    allocations++;
    return glibc_calloc(count, size);
}

void *counted_realloc(void *memory, size_t size)
{
    allocations++;
    return glibc_realloc(memory, size);
}

void *counted_memalign(size_t alignment, size_t size)
{
    allocations++;
    return glibc_memalign(alignment, size);
}

void *counted_aligned_alloc(size_t alignment, size_t size)
{
    return counted_memalign(alignment, size);
}

int counted_posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = counted_memalign(alignment, size);
    return *memory ? 0 : ENOMEM;
}

#endif

size_t allocations_so_far(void)
{
    size_t before = allocations;
    void *volatile probe = reallocarray(NULL, 1, 1);
    free(probe);
    if (allocations == before)
        ck_abort_msg("allocations cannot be counted in this build");
    allocations = before;
    return before;
}
