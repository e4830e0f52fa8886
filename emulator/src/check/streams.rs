//! The order among streams, as a vector clock for each.

use std::collections::VecDeque;

use crate::{Device, Stream};

/// How many streams may be destroyed with work that the host has not waited for. Past that the
/// oldest counts as finished, since every clock has a place for each of them.
const MAX_UNFINISHED: usize = 256;

/// For each stream, how many of its operations lie in the past.
#[derive(Clone, Debug, Default)]
pub(crate) struct Moment(Vec<u64>);

impl Moment {
    pub fn of(&self, stream: Stream) -> u64 {
        self.0.get(stream.0).copied().unwrap_or(0)
    }

    fn join(&mut self, other: &Moment) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours = (*ours).max(*theirs));
    }
}

struct Queue {
    device: Device,
    /// Whether it is ordered with the default stream.
    blocking: bool,
    now: Moment,
}

#[derive(Default)]
pub(crate) struct StreamOrder {
    queues: Vec<Queue>,
    /// Streams whose places are to be used again, oldest first.
    destroyed: VecDeque<Stream>,
    /// The default stream of each device.
    pub defaults: Vec<Stream>,
    /// What the host has waited for.
    pub host: Moment,
}

impl StreamOrder {
    pub fn create(&mut self, device: Device, blocking: bool) -> Stream {
        let queue = Queue { device, blocking, now: Moment::default() };
        let spent = self.take_spent();
        match spent {
            Some(stream) => self.queues[stream.0] = queue,
            None => self.queues.push(queue),
        }
        spent.unwrap_or(Stream(self.queues.len() - 1))
    }

    /// A destroyed stream whose work is all in the host's past.
    fn take_spent(&mut self) -> Option<Stream> {
        if self.destroyed.len() > MAX_UNFINISHED {
            let oldest = self.destroyed[0];
            if !self.destroyed.iter().any(|&stream| self.is_finished(stream)) {
                self.host.join(&self.queues[oldest.0].now);
            }
        }
        let place = self.destroyed.iter().position(|&stream| self.is_finished(stream))?;
        self.destroyed.remove(place)
    }

    fn is_finished(&self, stream: Stream) -> bool {
        self.queues[stream.0].now.of(stream) <= self.host.of(stream)
    }

    pub fn destroy(&mut self, stream: Stream) {
        self.destroyed.push_back(stream);
    }

    pub fn device(&self, stream: Stream) -> Device {
        self.queues[stream.0].device
    }

    /// Enqueues an operation, and gives the moment of its end.
    pub fn advance(&mut self, stream: Stream) -> Moment {
        let Queue { device, blocking, ref now, .. } = self.queues[stream.0];
        let (mut now, default) = (now.clone(), self.defaults[device.0]);
        now.join(&self.host);
        if stream == default {
            let others =
                self.queues.iter().filter(|queue| queue.blocking && queue.device == device);
            others.for_each(|queue| now.join(&queue.now));
        } else if blocking {
            now.join(&self.queues[default.0].now);
        }
        now.0.resize(self.queues.len(), 0);
        now.0[stream.0] += 1;
        self.queues[stream.0].now.clone_from(&now);
        now
    }

    pub fn wait(&mut self, stream: Stream, moment: &Moment) {
        self.queues[stream.0].now.join(moment);
    }

    pub fn synchronize(&mut self, moment: &Moment) {
        self.host.join(moment);
    }

    pub fn synchronize_device(&mut self, device: Device) {
        let queues = self.queues.iter().filter(|queue| queue.device == device);
        queues.for_each(|queue| self.host.join(&queue.now));
    }
}

#[cfg(test)]
mod tests {
    use super::{Device, MAX_UNFINISHED, StreamOrder};

    #[test]
    fn streams_destroyed_with_work_under_way_take_bounded_room() {
        let mut order = StreamOrder::default();
        let default = order.create(Device(0), true);
        order.defaults.push(default);
        for _ in 0..4 * MAX_UNFINISHED {
            let stream = order.create(Device(0), false);
            let end = order.advance(stream);
            order.destroy(stream);
            assert_eq!(end.of(stream), order.host.of(stream) + 1);
        }
        assert_eq!(order.queues.len(), MAX_UNFINISHED + 2);
    }
}
