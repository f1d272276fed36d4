//! The top-level bindings of the built-ins that the kernel, compiled code and the host use by
//! number. Entry `n` is the built-ins' cell `n`, and its JavaScript name is the variant's name
//! with a small first letter. `opcodes.rs` says how slow paths are called.

use serde::{Deserialize, Serialize};

macro_rules! runtime {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Runtime { $($(#[$doc])* $name),* }

        impl Runtime {
            pub const ALL: &[Runtime] = &[$(Runtime::$name),*];

            /// The name of the binding in the built-ins.
            pub fn binding(self) -> String {
                let name = match self { $(Runtime::$name => stringify!($name)),* };
                name[..1].to_lowercase() + &name[1..]
            }
        }
    };
}

runtime! {
    // ---- Objects that the kernel needs. ----
    GlobalObject,
    ObjectPrototype,
    FunctionPrototype,
    ArrayPrototype,
    StringPrototype,

    // ---- Slow paths of operators. ----
    SlowAdd,
    SlowSubtract,
    SlowMultiply,
    SlowDivide,
    SlowRemainder,
    SlowBitAnd,
    SlowBitOr,
    SlowBitXor,
    SlowShiftLeft,
    SlowShiftRight,
    SlowShiftRightUnsigned,
    SlowIncrement,
    SlowNegate,
    SlowBitNot,
    ToNumber,
    ToNumeric,
    ToText,
    SlowLess,
    SlowLessEqual,
    SlowGreater,
    SlowGreaterEqual,
    SlowSame,
    SlowEqual,
    SlowLoopLess,
    SlowLoopLessEqual,
    LoadPatchedMath,
    SlowSqrt,
    SlowFloor,
    SlowAbs,
    SlowImul,
    SlowMin,
    SlowMax,

    // ---- Slow paths of access, iteration and calls. ----
    ThrowUninitialized,
    SlowGetGlobal,
    SlowGet,
    SlowSet,
    SlowDefine,
    SlowGetPresent,
    SlowAppend,
    SlowGetUnit,
    SlowOpenIterator,
    SlowIteratorBound,
    SlowIteratorValue,
    SlowIteratorTake,
    SlowCloseIterator,
    /// Also reached by calling a class without `new`.
    ThrowNotCallable,
    ThrowNotConstructor,
    ThrowValue,
    SlowCoerceThis,
    /// `(newTarget)`: the prototype for a new instance, when the kernel finds no object in
    /// `newTarget`'s prototype slot. It fills a lazy slot. The kernel then constructs with it.
    SlowInstancePrototype,
    /// Throws the RangeError. It may use the stack's reserve until it unwinds.
    ThrowStackOverflow,
    /// Throws the RangeError for an allocation that the heap cannot hold.
    ThrowOutOfMemory,

    /// `(object, key)`: a read that native code has no guess about.
    GetAny,
    /// `(object, key, value, strict)`: likewise for a write.
    SetAny,

    // ---- Called by compiled code. ----
    /// `(base, exponent)`: the `**` operator.
    Exponentiate,
    /// `(value, target)`
    InstanceOf,
    /// `(key, object)`: the `in` operator. The key may be a private name.
    HasIn,
    /// `(object, key, strict)`
    DeleteOperator,
    /// `(value)`
    ToPropertyKey,
    /// `(name, value, strict)`: assigns to a name that no scope declares.
    SetGlobal,
    /// `(holder or undefined, name, isGlobal)`: `delete name`.
    DeleteName,
    /// `(name, isFunction, value)`: a classic script's top-level `var` or function.
    DeclareGlobal,
    /// `(message)`
    ThrowTypeError,
    /// `(message)`
    ThrowReferenceError,
    /// `(message)`
    ThrowSyntaxError,
    /// `(feature)`: names something that Lateral does not have.
    ThrowUnsupported,
    /// `(value, firstKey, sourceText)`: throws, since the value is nullish. The others may be
    /// `undefined`.
    RequireDestructurable,
    /// `(target, source, excludedKeyArray or undefined)`: object spread and rest. Returns `target`.
    CopyDataProperties,
    /// `(array, source)`: appends each value of an iteration source.
    AppendSpread,
    /// `(source, index)`: an array of what is left of an iteration source.
    IteratorRest,
    /// `(object, value)`: `__proto__: value` in a literal.
    SetLiteralPrototype,
    /// `(object, key, closure, kind, enumerable)`, where kind is 0 for a method, 1 for a getter and 2
    /// for a setter. The key may be a private name, and then a second method of that name throws.
    DefineMethod,
    /// `(closure, key, prefix or undefined)`: names an anonymous function after a computed key.
    SetFunctionName,
    /// `(closure)`: gives a new generator or async closure its prototypes. Returns it.
    FinishClosure,
    /// `(constructorClosure, heritage or hole)`: makes it a class. Returns the new prototype object.
    DefineClass,
    /// `(description)`
    NewPrivateName,
    /// `(homeObject, key, receiver)`
    SuperGet,
    /// `(homeObject, key, value, receiver, strict)`
    SuperSet,
    /// `(argumentArray, callee or undefined if unmapped, scope, array of each parameter's word in
    /// the scope or -1)`
    CreateArguments,
    /// `(value)`: an array of the keys that `for…in` visits.
    ForInKeys,
    /// `(value, key)`: whether `for…in` still visits that key.
    ForInHas,
    /// `(pattern, flagBits, matcher)`
    CreateRegExp,
    /// `(cookedArray, rawArray)`: a frozen template object.
    CreateTemplate,
    /// `(decimalText)`
    CreateBigInt,
    /// `(relation, b, c, chosen, otherwise)`: `b relation c ? chosen : otherwise`, where `b` or `c` is
    /// a token. The relations are 0 for `<`, 1 for `<=`, 2 for `>` and 3 for `>=`.
    FoldSelect,
    /// `()`: a new key for the random streams of a loop.
    DrawStreamKey,

    // ---- Called by compiled `with` and `eval`. ----
    /// `(value)`
    ToObject,
    /// `(name, ...objects)`: the first object that has the name as a variable, or `undefined`.
    FindHolder,
    /// `(holder, name, value, strict)`
    SetHeld,
    /// `(holder)`: the `this` for a call of one of its variables.
    ReceiverOf,
    /// `()`: a holder for the `var`s that `eval` adds to a function.
    NewVarObject,
    /// `(holder or undefined for a global, name, function or undefined)`
    DeclareEvalVariable,
    /// `(callee, argumentArray, environment, block)`: a call spelled `eval(…)`.
    CallEval,
    /// `(environment, block)`: a classic script's top-level declarations.
    SetGlobalScope,

    // ---- Called by compiled `using` declarations. ----
    /// `()`: the record of a scope's resources.
    OpenDisposal,
    /// `(disposal, value, isAsync)`: returns the value.
    AddResource,
    /// `(disposal, exception, isFromBody)`: returns the exception.
    NoteFailure,
    /// `(disposal)`: disposes of resources until its `pending` must be awaited, and then gives true.
    StepDisposal,
    /// `(disposal)`: disposes of the rest, which need no waiting, and throws if any has failed.
    FinishDisposal,

    // ---- Called by compiled modules. ----
    /// `(record, specifiers, imports, exports, reExports)`. The last three are flat lists of
    /// `specifier, name`, of `name, reader` and of `name, specifier, name there`. `*` is `undefined`.
    DeclareModule,
    /// `(specifier, options)`: `import(…)`.
    ImportModule,

    // ---- Called by compiled generators and async functions. ----
    /// `(frameBlock, callee)`
    CreateGenerator,
    /// `(frameBlock, callee)`
    CreateAsyncGenerator,
    /// `(frameBlock)`: the record of one call of an async function.
    CreateAsyncCall,
    /// `(call, value)`: returns the call's promise.
    ResolveAsyncCall,
    /// `(call, exception)`: returns the call's promise.
    RejectAsyncCall,
    /// `(call or generator, value)`: resumes it once the value settles. Returns what to suspend with.
    AwaitValue,
    /// `(generator, iterable)`: starts `yield*`, which goes on once the generator has suspended.
    DelegateTo,
    /// `(iterable)`: an iteration source for `for await`.
    OpenAsyncIterator,
    /// `(source)`: what its `next` returns.
    StepAsyncIterator,
    /// `(source)`: what its `return` returns, or a hole if it has none.
    ReturnAsyncIterator,
    /// `(result, source or undefined)`: a hole if it is done. Otherwise its value, or with a source an
    /// iteration source of the values at hand.
    ValueOrHole,
    /// `(result)`: throws if it is not an object.
    RequireIteratorResult,

    // ---- The launch driver, which the kernel calls in lanes. ----
    /// `(B, C, third, opcode)`: stands in for the slow path when an operand is a token.
    FoldOperation,
    /// `(left, right, unused, opcode)`: a relation that has a reading of the clock on one side.
    CompareReadings,
    /// `(address, element)`: reads a folded place.
    FoldLoad,
    /// `(address, element, value)`
    FoldStore,
    /// `(array, index, value)`: records an element past the end of a shared array.
    FoldAppend,
    /// Records what the iteration did to each folded register and place.
    FlushFolds,
    /// `(stackTop)`: saves an iteration that has reached its inner loop.
    ParkIteration,

    // ---- Called by the host. ----
    /// `(count, draw, receiver, …three arguments)`: calls a generator of numbers, for a scout.
    DrawAhead,
    /// `(mainClosure, isClassicScript, path)`: runs a script and its jobs. Returns the exit status.
    RunMain,
}
