//! The player's input to the menu.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::ItemList;
use godot::global::MouseButton;
use godot::obj::EngineEnum;
use godot::prelude::*;

/// One input. The indices refer to the lists that the menu currently shows.
pub enum Action {
    ChoosePack(usize),
    ChooseOption { name: String, value_index: usize },
    ChooseProfile(usize),
    EnterScreen(String),
    LeaveScreen,
    ResetChoices,
    OpenPlayerDirectory,
    RequestClose,
}

/// Controls emit signals while the menu is modifying them, so their handlers only queue an action for `process`.
#[derive(Clone, Default)]
pub struct ActionQueue(Rc<RefCell<Vec<Action>>>);

impl ActionQueue {
    /// Queues an action on each emission of `signal`. `create_action` receives the signal's first argument as an
    /// index, or 0 if it has none.
    pub fn connect_signal(
        &self,
        control: &mut Object,
        signal: &str,
        create_action: impl Fn(usize) -> Action + 'static,
    ) {
        let queue = self.clone();
        let callable = Callable::from_fn("queue_action", move |arguments| {
            let index = arguments.first().and_then(|value| value.try_to_relaxed::<f64>().ok());
            queue.push_action(create_action(index.unwrap_or_default() as usize));
        });
        control.connect(signal, &callable);
    }

    /// Queues [`Action::ChoosePack`] when an item is clicked or activated, but not when it is only selected.
    pub fn connect_pack_list(&self, list: &mut Gd<ItemList>) {
        self.connect_signal(list, "item_activated", Action::ChoosePack);
        let queue = self.clone();
        list.signals().item_clicked().connect(move |index, _position, button| {
            if button == i64::from(MouseButton::LEFT.ord()) {
                queue.push_action(Action::ChoosePack(index as usize));
            }
        });
    }

    pub fn push_action(&self, action: Action) {
        self.0.borrow_mut().push(action);
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    pub fn take_actions(&self) -> Vec<Action> {
        self.0.take()
    }
}
