//! Stretches of random kernels in which threads wait for one another in the harder ways.

use super::Writer;

/// How often each lane takes part in a scattered warp operation.
const MEETINGS: u32 = 3;

impl Writer {
    pub(super) fn wait(&mut self) {
        match self.rng.u32(0..7) {
            0 | 1 => self.scattered_meetings(),
            2 => self.tiles(),
            3 => self.counted_barriers(),
            4 => self.barrier_object(),
            5 => self.lock(),
            _ => self.global_traffic(),
        }
    }

    /// Points `x` at the slot of the thread whose index differs in some of `bits`.
    fn partner(&mut self, bits: u32) -> String {
        let flipped = self.rng.u32(1..=bits);
        format!("xor.b32 x, thread, {flipped}; sub.u32 x, x, thread; mad.lo.u32 x, x, 16, slot;")
    }

    /// Lanes meet wherever a tangle takes them, and make up for the rest afterwards.
    fn scattered_meetings(&mut self) {
        let operation = self.pick(&[
            "shfl.sync.idx.b32 x, A, B, 31, -1;",
            "redux.sync.add.u32 x, A, -1;",
            "shfl.sync.up.b32 x, A, 3, 0, -1;",
        ]);
        self.line("mov.u32 met, 0;".into());
        self.meeting = Some(operation);
        self.tangle(6);
        let (again, meeting) = (self.new_labels(1).start, self.meet(operation));
        self.line(format!("L{again}: {meeting} @k bra L{again};"));
        self.meeting = None;
    }

    pub(super) fn meet(&mut self, operation: &str) -> String {
        let [d, a, b] = [(); 3].map(|()| self.register());
        let operation = operation.replace('A', &a).replace('B', &b);
        format!(
            "{{ setp.lt.u32 k, met, {MEETINGS}; @!k bra skip; {operation} xor.b32 {d}, {d}, x; add.u32 met, met, 1; skip: }}"
        )
    }

    /// Each tile of eight lanes loops as often as its first lane says.
    fn tiles(&mut self) {
        let ([d, a], again) = ([(); 2].map(|()| self.register()), self.new_labels(1).start);
        self.line(format!(
            "and.b32 x, thread, 24; shl.b32 t32, 255, x; shfl.sync.idx.b32 met, {a}, 0, 0x181f, t32; and.b32 met, met, 3; L{again}:"
        ));
        self.tangle(3);
        self.line(format!(
            "shfl.sync.bfly.b32 x, {a}, 5, 0x181f, t32; add.u32 {d}, {d}, x; sub.s32 met, met, 1; setp.ge.s32 k, met, 0; @k bra L{again};"
        ));
    }

    /// Each half of the block takes a path of its own.
    fn counted_barriers(&mut self) {
        let labels = self.new_labels(2);
        let (second, end) = (labels.start, labels.start + 1);
        self.line(format!("setp.ge.u32 k, thread, 64; @k bra L{second};"));
        for number in [1, 2] {
            self.tangle(3);
            let ([d, a], partner) = ([(); 2].map(|()| self.register()), self.partner(63));
            self.line(format!(
                "st.shared.b32 [slot], {a}; barrier.sync {number}, 64; {partner} ld.shared.b32 {d}, [x];
                setp.lt.s32 k, {d}, 0; barrier.red.popc.u32 x, {number}, 64, k; add.u32 {a}, {a}, x; bra L{end}; L{}:",
                second + number - 1
            ));
        }
        self.line("bar.sync 0;".into());
    }

    fn barrier_object(&mut self) {
        let ([d, a], again, partner) = (
            [(); 2].map(|()| self.register()),
            self.new_labels(1).start,
            self.partner(127),
        );
        self.line(format!(
            "setp.eq.u32 k, thread, 0; @k mbarrier.init.shared.b64 [slots+8], 128; bar.sync 0;
            st.shared.b32 [slot], {a}; mbarrier.arrive.shared.b64 t64, [slots+8];"
        ));
        self.tangle(3);
        self.line(format!(
            "L{again}: mbarrier.test_wait.shared.b64 k, [slots+8], t64; @!k bra L{again}; {partner} ld.shared.b32 {d}, [x]; bar.sync 0;
            setp.eq.u32 k, thread, 0; @k mbarrier.inval.shared.b64 [slots+8];"
        ));
    }

    /// Some threads each add to a total, under one of eight locks.
    fn lock(&mut self) {
        let ([d, a, b], labels) = ([(); 3].map(|()| self.register()), self.new_labels(2));
        let (again, end) = (labels.start, labels.start + 1);
        self.line(format!(
            "bar.sync 0; st.shared.v2.b32 [slot+8], {{0, 0}}; bar.sync 0; and.b32 t32, {b}, 0x70; mov.u32 x, slots; add.u32 t32, t32, x;
            and.b32 x, {a}, 6; setp.ne.u32 k, x, 0; @k bra L{end};
            L{again}: atom.acquire.cta.shared.exch.b32 x, [t32+8], 1; setp.ne.u32 k, x, 0; @k bra L{again};
            ld.shared.b32 x, [t32+12]; add.u32 x, x, {a}; st.shared.b32 [t32+12], x; st.release.cta.shared.b32 [t32+8], 0;
            L{end}: bar.sync 0; ld.shared.b32 x, [t32+12]; xor.b32 {d}, {d}, x; bar.sync 0;"
        ));
    }

    /// Atomic updates of one another's cells in global memory.
    fn global_traffic(&mut self) {
        let ([d, a, b], operation) = (
            [(); 3].map(|()| self.register()),
            self.pick(&["add.u32", "xor.b32", "max.s32"]),
        );
        self.line(format!(
            "st.global.b32 [cell], {d}; bar.sync 0; and.b32 x, {b}, 127; sub.s32 x, x, thread; mad.wide.s32 w, x, 16, cell;
            red.global.{operation} [w], {a}; bar.sync 0; ld.volatile.global.b32 {d}, [cell]; bar.sync 0;"
        ));
    }
}
