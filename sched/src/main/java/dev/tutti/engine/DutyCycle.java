package dev.tutti.engine;

import dev.tutti.engine.fault.FailureQueue;
import dev.tutti.engine.protocol.MessageSender;
import dev.tutti.engine.protocol.PayloadReceiver;
import dev.tutti.engine.protocol.ScheduleExecutor;
import dev.tutti.engine.protocol.StreamReceiver;
import dev.tutti.transport.Transport;

/** One poll of the transport, and all the sending and receiving that it allows. */
final class DutyCycle {
  private final Transport transport;
  private final TransportEventDispatcher dispatcher;
  private final MessageSender sender;
  private final PayloadReceiver payloadReceiver;
  private final StreamReceiver streamReceiver;
  private final ScheduleExecutor executor;
  private final FailureQueue failureQueue;

  DutyCycle(
      Transport transport,
      TransportEventDispatcher dispatcher,
      MessageSender sender,
      PayloadReceiver payloadReceiver,
      StreamReceiver streamReceiver,
      ScheduleExecutor executor,
      FailureQueue failureQueue) {
    this.transport = transport;
    this.dispatcher = dispatcher;
    this.sender = sender;
    this.payloadReceiver = payloadReceiver;
    this.streamReceiver = streamReceiver;
    this.executor = executor;
    this.failureQueue = failureQueue;
  }

  /** Needs the engine's lock. Returns the work count. */
  int doWork() {
    try {
      int workCount = transport.poll(dispatcher);
      if (streamReceiver.hasPolledStreams()) {
        workCount += streamReceiver.readStreams();
      }
      if (sender.hasBacklog()) {
        workCount += sender.sendBacklog();
        executor.runReadySteps();
      }
      return payloadReceiver.hasDeferredRts()
          ? workCount + payloadReceiver.answerDeferredRts()
          : workCount;
    } catch (RuntimeException | Error e) {
      failureQueue.onInternalError(e);
      return 0;
    }
  }
}
