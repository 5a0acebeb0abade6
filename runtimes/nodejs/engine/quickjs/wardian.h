/* What quickjs.patch calls. wardian.c defines it, with QuickJS's private types in scope. */

typedef struct WardianMatch {
    JSValue input;
    /* The start and the end of the whole match, of its first nine groups, and of its last if it has more. */
    int ranges[11][2];
    int count;
} WardianMatch;

typedef struct WardianState {
    /* What the layer has attached to the running code. A job runs with the context that it was queued in. */
    JSValue async_context;
    /* The pending promises that have a waiter, as WardianPromise.link. */
    struct list_head awaited;
    /* The layer's functions that the engine calls, or undefined in the compiler's runtime. */
    JSValue hooks;
    /* The role of each script, by the atom of its name. */
    uint8_t *roles;
    uint32_t role_count;
    uint32_t polls_until_sample;
    WardianMatch last_match;
} WardianState;

typedef struct WardianPromise {
    struct list_head link;
    /* The reference that keeps the promise alive while it is in the list. The collector is not told of it. */
    JSValue self;
    /* The bytecode of the function of the program that was running at `new Promise`, and its place in that. */
    JSValue origin;
    uint32_t origin_pc;
    /* The async context in which the promise was made, until it settles. */
    JSValue origin_context;
} WardianPromise;

struct JSFunctionBytecode;
struct JSParseState;

static inline void set_value(JSContext *ctx, JSValue *variable, JSValue value);
static void wardian_init(WardianState *state);
static void wardian_sample_soon(JSRuntime *rt);
static void wardian_enqueue_in(JSContext *ctx, JSValue context, JSJobFunc *job, int argc, JSValueConst *argv);
static void wardian_promise_init(JSContext *ctx, WardianPromise *promise);
static void wardian_promise_free(JSRuntime *rt, WardianPromise *promise);
static void wardian_promise_mark(JSRuntime *rt, WardianPromise *promise, JS_MarkFunc *mark);
static JSValue wardian_new_capability(JSContext *ctx, JSValue *resolvers, JSValueConst constructor);
static JSValue wardian_settle(JSContext *ctx, JSValueConst resolver, bool is_reject, JSValueConst value);
static void wardian_note_origin(JSContext *ctx, JSValueConst promise);
static void wardian_note_awaited(JSContext *ctx, WardianPromise *promise, JSValueConst object);
static void wardian_note_settled(JSContext *ctx, WardianPromise *promise);
static char *wardian_save_source(struct JSParseState *parser, const uint8_t *start, int *length);
static void wardian_add_legacy_properties(JSContext *ctx, JSValueConst function, struct JSFunctionBytecode *bytecode);
static JSValue wardian_function_text(JSContext *ctx, struct JSFunctionBytecode *function);

/* Both callers have the string that they match in `str`. */
struct JSString;
static int wardian_match(JSContext *ctx, uint8_t **capture, const uint8_t *pattern, struct JSString *input, int index);
#define lre_exec(capture, pattern, text, index, length, shift, ctx) wardian_match(ctx, capture, pattern, str, index)

/* A position is read from the byte before `cur_pc`, and `pc` is the jump's target. */
#define wardian_poll_at_jump(ctx, frame, pc) \
    (--(ctx)->interrupt_counter <= 0 && ((frame)->cur_pc = (pc) + 1, __js_poll_interrupts(ctx)))

/* The compiler runs only when the cache lacks a file. If it read a clock or drew a seed, a replay would depend on the
   cache. */
bool wardian_is_compiling;
#define js__gettimeofday_us() (wardian_is_compiling ? 0 : (js__gettimeofday_us)())
#define js__hrtime_ns() (wardian_is_compiling ? 0 : (js__hrtime_ns)())
#define js__random_bytes(buffer, length) (wardian_is_compiling ? wardian_fixed_bytes : js__random_bytes)(buffer, length)

static int wardian_fixed_bytes(void *buffer, size_t length)
{
    for (size_t index = 0; index < length; index++)
        ((uint8_t *)buffer)[index] = (index + 1) * 157;
    return 0;
}
